"""Where `hooks/`, `templates/` and `models/` are: inside the wheel, or beside a checkout's code."""

import os

PACKAGE = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))


def shipped(*parts: str) -> str:
    bundled = os.path.join(PACKAGE, "_shipped")
    return os.path.join(bundled if os.path.isdir(bundled) else os.path.dirname(PACKAGE), *parts)
