"""Matching where Hyperscan has no build. RE2 says which triggers occur, and `regex` says where."""

from functools import cache
from typing import Any

import re2
import regex

from gitsentry.base import untrusted
from gitsentry.detect.matcher.patterns import FIRST_FORMAT, patterns

_MEMORY = 256 << 20  # the most that RE2's automaton may grow to
_SECONDS = 60  # for one trigger in one text
_PATTERNS = patterns()


def places(data: bytes) -> list[tuple[int, int]]:
    found = []
    # The empty pattern always matches, so no match at all means that RE2 gave up.
    for id in set(_occurring().Match(data) or range(len(_PATTERNS))) - {len(_PATTERNS)}:
        with untrusted.time_limit(_SECONDS):
            for match in _finder(id).finditer(data, overlapped=True, timeout=_SECONDS):
                found.append((id, match.start() if id >= FIRST_FORMAT else match.end()))
    return found


def prepare() -> str:
    _occurring()
    return ""


@cache
def _occurring() -> Any:
    options = re2.Options()
    options.encoding, options.max_mem, options.log_errors = options.Encoding.LATIN1, _MEMORY, False
    together = re2.Set.SearchSet(options)
    for pattern in (*_PATTERNS, b""):
        together.Add(b"(?m)" + pattern)  # RE2's plain `$` would not allow a last line end
    together.Compile()
    return together


@cache
def _finder(id: int) -> "regex.Pattern[bytes]":
    """Searching backwards finds each end of a trigger, as searching forwards finds each start."""
    return regex.compile(_PATTERNS[id], 0 if id >= FIRST_FORMAT else regex.REVERSE)
