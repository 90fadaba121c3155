"""Carrying the origins of a file's lines through one change of it."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gitsentry.changes.lines import PUNCTUATION, Hunk, Text, hunks, unchanged
from gitsentry.changes.model import Manner

_WINDOW = 40  # how far ahead in a hunk a line that was wrapped anew is sought
_SPACE = b" \t\r\n\f\v"
_QUOTES = bytes.maketrans(b"'", b'"')
_TRAILING = re.compile(rb"[,;](?=[)\]}]|$)")


class Carried(NamedTuple):
    origins: list[str]  # of the new text; empty for the added lines
    added: set[int]
    removed: set[int]  # lines of the old text
    reflowed: list[Hunk]  # the same words, wrapped or quoted in another way


def carry(old: Text, origins: Sequence[str], new: Text, manner: Manner) -> Carried:
    found = hunks(old, new)
    result = [""] * (len(new) + 2)
    for was, now in unchanged(found, len(old)):
        result[now.start : now.stop] = origins[was.start : was.stop]
    added = {number for hunk in found for number in hunk.new}
    removed = {number for hunk in found for number in hunk.old}
    reflowed = [part for hunk in found for part in _reflowed(old, new, hunk, manner)]
    for was, now in reflowed:
        added.difference_update(now)
        removed.difference_update(was)
    return Carried(result, added, removed, reflowed)


def _essence(lines: Sequence[bytes], manner: Manner) -> bytes:
    """What is left of lines without all that a formatter may have changed."""
    bare = b"".join(lines).translate(None, _SPACE)
    if manner == "typed":
        return bare
    if manner == "moved":
        return bare.translate(None, PUNCTUATION)
    return _TRAILING.sub(b"", bare.translate(_QUOTES))


def _reflowed(old: Text, new: Text, hunk: Hunk, manner: Manner) -> Iterator[Hunk]:
    if not hunk.old or not hunk.new:
        return
    was = {n: old.lines[n].translate(None, PUNCTUATION) for n in hunk.old}
    now = {n: new.lines[n].translate(None, PUNCTUATION) for n in hunk.new}
    first, number = hunk.old.start, hunk.new.start
    while number < hunk.new.stop:
        window = range(first, min(first + _WINDOW, hunk.old.stop)) if now[number] else ()
        groups = (_group(was, start, now, number) for start in window if was[start])
        for group in filter(None, groups):
            if whole := _closed(old, new, group, was, now, manner):
                yield whole
                first, number = whole.old.stop, whole.new.stop
                break
        else:
            number += 1


def _group(was: dict[int, bytes], start: int, now: dict[int, bytes], number: int) -> Hunk | None:
    """The fewest lines from these two places that hold the same letters and digits."""
    ours, theirs, old_end, new_end = was[start], now[number], start + 1, number + 1
    while ours != theirs:
        if theirs.startswith(ours) and old_end in was:
            theirs, ours, old_end = theirs[len(ours) :], was[old_end], old_end + 1
        elif ours.startswith(theirs) and new_end in now:
            ours, theirs, new_end = ours[len(theirs) :], now[new_end], new_end + 1
        else:
            return None
    return Hunk(range(start, old_end), range(number, new_end))


def _closed(
    old: Text, new: Text, group: Hunk, was: dict[int, bytes], now: dict[int, bytes], manner: Manner
) -> Hunk | None:
    """`group` with the lines of closing brackets after it, if the two sides then say the same."""
    for ours in _with_brackets(old, group.old, was):
        for theirs in _with_brackets(new, group.new, now):
            before = _essence(old.lines[ours.start : ours.stop], manner)
            if before == _essence(new.lines[theirs.start : theirs.stop], manner):
                return Hunk(ours, theirs)
    return None


def _with_brackets(text: Text, span: range, letters: dict[int, bytes]) -> list[range]:
    """Longest first."""
    stop = span.stop
    while stop < span.stop + 4 and letters.get(stop) == b"" and text.lines[stop].strip():
        stop += 1
    return [range(span.start, end) for end in range(stop, span.stop - 1, -1)]
