"""The user's own rules. RE2 runs them, since a cloned repository can bring any pattern."""

from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any

from gitsentry.base import untrusted
from gitsentry.detect.source import Hit


@cache
def compiled(pattern: str) -> Any:
    """Raises ValueError for a pattern that cannot be used."""
    try:
        found = untrusted.compile(f"(?m){pattern}".encode())
    except ValueError as why:
        raise ValueError(f"rules with valid RE2 patterns ({why})") from None
    if found.search(b""):
        raise ValueError("rules whose patterns do not match empty text")
    return found


def find(data: bytes, patterns: Iterable[tuple[str, str]]) -> Iterator[Hit]:
    for id, pattern in patterns:
        group = compiled(pattern).groupindex.get(b"secret", 0)
        for found in compiled(pattern).finditer(data):
            start, end = found.span(group)
            if (
                start < end
                and b"[REDACTED:" not in data[max(0, start - 80) : end].rpartition(b"]")[2]
            ):
                yield Hit(start, end, id, data[start:end].decode("latin-1"))
