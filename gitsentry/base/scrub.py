"""Applying a redaction to every text in a JSON value."""

from collections.abc import Callable, Mapping
from typing import Any

from gitsentry.base.errors import SentryError

Redact = Callable[[str], str]
_LONGEST_PASSWORD = 300


def scrub(value: Any, redact: Redact, max_depth: int = 200) -> Any:
    """A value of the same shape."""

    def walk(value: Any, depth: int, name: str = "") -> Any:
        if depth > max_depth:
            raise SentryError(f"the data is nested deeper than the limit of {max_depth}")
        if isinstance(value, str):
            return _beside(name, redact(value), redact)
        if isinstance(value, list | tuple):
            return [walk(item, depth + 1) for item in value]
        if isinstance(value, Mapping):
            named = ((redact(str(key)), item) for key, item in value.items())
            return {key: walk(item, depth + 1, key) for key, item in named}
        return value

    return walk(value, 1)


def _beside(name: str, text: str, redact: Redact) -> str:
    """A password is known only by the name beside it, so the pair is judged together."""
    if not name or len(text) > _LONGEST_PASSWORD or "\n" in text:
        return text
    quote = "'" if '"' in text else '"'
    label = f'"{name}": {quote}'
    pair = redact(f"{label}{text}{quote}")
    return pair[len(label) :].removesuffix(quote) if pair.startswith(label) else text
