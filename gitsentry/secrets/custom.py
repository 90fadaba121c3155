"""The user's own rules."""

import re
from collections.abc import Iterator
from functools import cache

import hyperscan

from gitsentry.errors import SentryError
from gitsentry.secrets.source import Hit

Rules = tuple[tuple[str, str], ...]
_REACH = 1024  # the longest match


@cache
def _database(id: str, pattern: str) -> hyperscan.Database:
    database = hyperscan.Database(mode=hyperscan.HS_MODE_BLOCK)
    try:
        database.compile([pattern.encode()], flags=hyperscan.HS_FLAG_PREFILTER)
    except hyperscan.error as error:
        raise SentryError(f"the secret rule {id} cannot be used: {error}", "Simplify it.") from None
    return database


def find(data: bytes, rules: Rules) -> Iterator[Hit]:
    """`re` runs only near a match, so that a careless pattern does not crawl through a file."""
    for id, pattern in rules:
        database, done = _database(id, pattern), 0
        ends: list[int] = []
        database.scan(data, _note, context=ends, scratch=hyperscan.Scratch(database))
        for end in ends:
            if end <= done:
                continue
            low = max(done, end - _REACH, data.rfind(b"\n", max(0, end - _REACH), end - 1) + 1)
            if found := re.compile(pattern.encode()).search(data, low, end + _REACH):
                done = found.end()
                start, stop = found.span("secret" if found.groupdict().get("secret") else 0)
                yield Hit(start, stop, id, data[start:stop].decode("latin-1"))


def _note(id: int, start: int, end: int, flags: int, ends: object) -> None:
    assert isinstance(ends, list)
    ends.append(end)
