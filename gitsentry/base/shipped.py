"""Where `hooks/`, `templates/` and `models/` are: inside the wheel, or beside a checkout's code."""

import os


def shipped(*parts: str) -> str:
    package = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
    bundled = os.path.join(package, "_shipped")
    return os.path.join(bundled if os.path.isdir(bundled) else os.path.dirname(package), *parts)
