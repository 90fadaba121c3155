"""Regular expressions from an untrusted file. RE2 matches them in linear time."""

import re
import time
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from gitsentry.base import untrusted
from gitsentry.base.errors import SentryError

MAX_PROGRAM = 5000  # RE2 instructions; the worst case takes this many steps a byte
_WINDOW, _OVERLAP = 32 << 10, 2 << 10


class Deadline:
    """Linear time can still be long, with many rules and much text."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._end = time.process_time() + seconds

    def check(self) -> None:
        if time.process_time() > self._end:
            raise SentryError(
                f"the declared rules took longer than the limit of {self._seconds:g} seconds",
                "Simplify their patterns, or narrow them with `paths`.",
            )


@lru_cache(maxsize=4096)
def compiled(pattern: str) -> Any:
    """Raises ValueError with what was expected."""
    try:
        regex = untrusted.compile(_raw(pattern), captures=False)
    except ValueError as why:
        raise ValueError(
            f"a regular expression without lookaround or backreferences ({why})"
        ) from None
    if regex.programsize > MAX_PROGRAM:
        raise ValueError("a smaller pattern")
    return regex


def found_in(pattern: str, text: str) -> bool:
    return compiled(f"(?m){pattern}").search(_raw(text)) is not None


def matching_lines(pattern: str, text: bytes, deadline: Deadline) -> Iterator[tuple[int, bytes]]:
    """The number and text of each line that holds a match."""
    regex, position, number, counted = compiled(f"(?m){pattern}"), 0, 1, 0
    while position < len(text):
        deadline.check()
        end = position + _WINDOW
        if not (match := regex.search(text, position, end)):
            position = end - _OVERLAP if end < len(text) else end
            continue
        # `^\s*x` also takes in the empty lines above, which are not part of the offence.
        at = match.end() - len(match[0].lstrip() or match[0])
        start, stop = text.rfind(b"\n", 0, at) + 1, text.find(b"\n", at)
        number, counted = number + text.count(b"\n", counted, start), start
        position = len(text) if stop < 0 else stop + 1
        yield number, text[start:position].strip()


def escape(text: str) -> str:
    return re.sub(r"[\\.^$*+?()\[\]{}|]", r"\\\g<0>", text)


def _raw(text: str) -> bytes:
    return text.encode("utf-8", "replace")
