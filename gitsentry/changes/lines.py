"""Files as numbered lines, and the differences between two of them."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from io import BytesIO
from itertools import pairwise
from typing import NamedTuple
from zlib import crc32

MAX_BYTES = 8 << 20  # the lines of a larger file are not followed
EDGE = -1  # the key of the places before the first line and after the last
_BOM = b"\xef\xbb\xbf"
_SPACE = b" \t\r\f\v"
PUNCTUATION = bytes(code for code in range(128) if not chr(code).isalnum())
_WORD = re.compile(rb"[\w\x80-\xff]+")


class Text:
    """Lines count from 1. `lines` and `keys` have an extra place at each end."""

    def __init__(self, content: bytes) -> None:
        self.content = content

    def __len__(self) -> int:
        return len(self.keys) - 2

    @cached_property
    def lines(self) -> list[bytes]:
        return [b"", *BytesIO(self.content).readlines(), b""]

    @cached_property
    def keys(self) -> list[int]:
        """A checksum of each line without its white space."""
        bare = self.content.removeprefix(_BOM).translate(None, _SPACE).split(b"\n")
        if not self.content or self.content.endswith(b"\n"):
            bare.pop()
        return [EDGE, *map(crc32, bare), EDGE]

    @cached_property
    def pairs(self) -> set[tuple[int, int]]:
        """The keys of each two neighbouring lines."""
        return set(pairwise(self.keys))

    def weight(self, span: range) -> int:
        """How much these lines say: their letters and digits."""
        return len(b"".join(self.lines[span.start : span.stop]).translate(None, PUNCTUATION))


class Hunk(NamedTuple):
    old: range
    new: range


def is_text(content: bytes) -> bool:
    return len(content) <= MAX_BYTES and b"\0" not in content[:8000]


def words(content: bytes) -> set[int]:
    return set(map(crc32, _WORD.findall(content)))


def hunks(old: Text, new: Text, *, exact: bool = False) -> list[Hunk]:
    """As `git diff -w` finds them; with `exact`, white space counts."""
    if old.content == new.content:
        return []
    if not old.content or not new.content:
        return [Hunk(range(1, len(old) + 1), range(1, len(new) + 1))]
    import pygit2  # slow to load, and most hooks and most blames compare nothing

    option = pygit2.enums.DiffOption
    flags = option.FORCE_TEXT | option.INDENT_HEURISTIC
    patch = pygit2.Patch.create_from(
        old.content,
        new.content,
        flag=flags if exact else flags | option.IGNORE_WHITESPACE,
        context_lines=0,
    )
    found = [
        Hunk(_span(hunk.old_start, hunk.old_lines), _span(hunk.new_start, hunk.new_lines))
        for hunk in patch.hunks
    ]
    for number, hunk in enumerate(found):
        if exact or (hunk.old and hunk.new):
            continue
        side = 1 if hunk.new else 0
        text, other = (old, new)[side], (new, old)[side]
        first = found[number - 1][side].stop if number else 0
        last = found[number + 1][side].start if number + 1 < len(found) else len(text) + 2
        shift = _best_shift(
            text, hunk[side], other, hunk[1 - side].start, range(first + 1, last - 1)
        )
        found[number] = Hunk(*(range(span.start + shift, span.stop + shift) for span in hunk))
    return found


def _best_shift(text: Text, span: range, other: Text, at: int, room: range) -> int:
    """Lines that only `text` has fit in several places if they end as their neighbours do.

    Their exact indentation may tell which. If not, whole paragraphs are likeliest.
    """
    fits = {0: 0}
    for step in (1, -1):
        shift = 0
        while True:
            edge = shift if step > 0 else shift - 1
            head, tail = span.start + edge, span.stop + edge
            if head not in room or tail not in room or text.keys[head] != text.keys[tail]:
                break
            kept = other.lines[at + edge]
            gain = (kept == text.lines[head]) - (kept == text.lines[tail])
            fits[shift + step] = fits[shift] + gain * step
            shift += step

    def rank(shift: int) -> tuple[int, bool, int]:
        before, first = (text.lines[span.start + shift + n].strip() for n in (-1, 0))
        return fits[shift], bool(first) and not before, -abs(shift)

    return max(fits, key=rank)


def unchanged(found: Sequence[Hunk], old_length: int) -> Iterator[Hunk]:
    """The stretch before each hunk, and the one after the last."""
    old = new = 1
    for hunk in found:
        yield Hunk(range(old, hunk.old.start), range(new, hunk.new.start))
        old, new = hunk.old.stop, hunk.new.stop
    yield Hunk(range(old, old_length + 1), range(new, new + old_length + 1 - old))


def pairs(old: Text, new: Text) -> dict[int, int]:
    """For each line of `new` that `old` has too, its number there."""
    same = unchanged(hunks(old, new), len(old))
    return {now: was for span in same for was, now in zip(*span, strict=True)}


def runs(values: Sequence[str]) -> list[tuple[int, int, str]]:
    """Start, length and value of each stretch of one value that is not empty."""
    found: list[tuple[int, int, str]] = []
    for number, value in enumerate(values):
        if not value:
            continue
        if found and found[-1][2] == value and sum(found[-1][:2]) == number:
            found[-1] = (found[-1][0], found[-1][1] + 1, value)
        else:
            found.append((number, 1, value))
    return found


def _span(start: int, count: int) -> range:
    """A diff gives an empty span as the line before it."""
    return range(start, start + count) if count else range(start + 1, start + 1)
