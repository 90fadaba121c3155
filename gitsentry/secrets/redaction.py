"""Replacing secrets in text."""

import re

_SECRET = re.compile(r"\b(?:gh[pousr]_[A-Za-z0-9]{36}|AKIA[A-Z2-7]{16})\b")


def redact(text: str) -> str:
    return _SECRET.sub("[REDACTED]", text)
