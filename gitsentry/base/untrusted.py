"""Regular expressions that a cloned repository may bring, and that must not run for ever.

RE2 matches them in linear time. Where it has no build, `regex` does, under a time limit.
"""

import math
import re
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from typing import Any

from gitsentry.base.errors import SentryError

SECONDS = 10.0
_MOST_REPEATS = 100_000  # `regex` unrolls them


def compile(pattern: bytes, *, captures: bool = True) -> Any:
    """Raises ValueError with what is wrong."""
    if not find_spec("re2"):
        return _Timed(pattern)
    import re2

    options = re2.Options()
    options.log_errors, options.never_capture = False, not captures
    try:
        return re2.compile(pattern, options)
    except re2.error as error:
        raise ValueError(error.args[0].decode(errors="replace")[:100]) from None


class _Timed:
    """As much of an RE2 pattern's interface as is used."""

    def __init__(self, pattern: bytes) -> None:
        import regex

        of_groups = math.prod(int(n) or 1 for n in re.findall(rb"\)\{(\d+)", pattern))
        if of_groups * max(map(int, re.findall(rb"\{(\d+)", pattern)), default=1) > _MOST_REPEATS:
            raise ValueError("too many repetitions")
        # What RE2 refuses is refused here too, so that a rule works for the whole team.
        if re.search(rb"\(\?<?[=!]|\\[1-9]", re.sub(rb"\\[^1-9]", b"", pattern)):
            raise ValueError("lookaround or a backreference")
        try:
            self._pattern = regex.compile(pattern)
        except regex.error as error:
            raise ValueError(str(error)) from None
        self.groupindex = {name.encode(): n for name, n in self._pattern.groupindex.items()}
        self.programsize = len(pattern)

    def search(self, text: bytes, start: int = 0, end: int | None = None) -> Any:
        with time_limit(SECONDS):
            return self._pattern.search(text, start, end, timeout=SECONDS)

    def finditer(self, text: bytes) -> Iterator[Any]:
        with time_limit(SECONDS):
            yield from self._pattern.finditer(text, timeout=SECONDS)


@contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    try:
        yield
    except TimeoutError:
        raise SentryError(f"a pattern took longer than the limit of {seconds:g} seconds") from None
