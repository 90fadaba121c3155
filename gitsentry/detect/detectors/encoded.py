"""Undoing base64 and escapes, so that the other detectors can look at what they hide."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator

from gitsentry.detect import values
from gitsentry.detect.source import Hit, Source, regex

_TRIGGER = 20
_BACK, _AHEAD, _MARGIN = 300, 2000, 1000
_BASE64 = r"[A-Za-z0-9+/]++(?:(?<=[A-Za-z0-9+/]{60})\r?\n[ \t]*[A-Za-z0-9+/]++(?![^\s=\x22']))*+=*"
_ESCAPE = (
    r"""\\(?:u00([0-7][0-9a-fA-F])|([nrt"'/\\]))|&#x([0-7][0-9a-fA-F]);|&#(\d\d|1[01]\d|12[0-6]);"""
    r"|&(quot|apos|amp|lt|gt);|%(2[026CFcf]|3[ADFadf]|40)|\x1b\[[\d;]{0,20}[mK]"
)
_SPELT = {
    "n": "\n",
    "r": "\r",
    "t": "\t",
    "quot": '"',
    "apos": "'",
    "amp": "&",
    "lt": "<",
    "gt": ">",
}


def base64(source: Source, ends: Iterable[int]) -> Iterator[Hit]:
    if not source.rescan:
        return
    done = 0
    for end in ends:
        found = end > done and regex(_BASE64).match(source.text, end - _TRIGGER)
        if not found:
            continue
        done = found.end()
        if source.text[done : done + 1] == "." and found[0].startswith("eyJ"):
            continue  # part of a JWT
        if decoded := values.from_base64(found[0]):
            path = "example" if source.illustrative else ""
            for hit in source.rescan(decoded.encode(), path)[:1]:
                yield Hit(found.start(), done, hit.rule, found[0])


def escaped(source: Source, ends: Iterable[int]) -> Iterator[Hit]:
    if not source.rescan:
        return
    covered = 0
    for end in ends:
        if end <= covered:
            continue
        low, high = source.line_start(end, _BACK), source.line_end(end, _AHEAD + _MARGIN)
        covered = min(high, end + _AHEAD)
        plain, marks = _unescape(source.text[low:high])
        cut = high == end + _AHEAD + _MARGIN
        for hit in source.rescan(plain.encode("latin-1"), source.path):
            if not (cut and hit.end == len(plain)):
                start, stop = (low + _original(marks, offset) for offset in (hit.start, hit.end))
                yield hit._replace(start=start, end=stop)


def _unescape(text: str) -> tuple[str, list[tuple[int, int]]]:
    """Also returns (offset in the result, characters saved before it) after each escape."""
    marks = [(0, 0)]

    def character(found: "re.Match[str]") -> str:
        is_colour = found.lastindex is None
        saved = marks[-1][1] + len(found[0]) - (not is_colour)
        marks.append((found.end() - saved, saved))
        if is_colour:
            return ""
        if digits := found[1] or found[3] or found[6]:
            return chr(int(digits, 16))
        if found[4]:
            return chr(int(found[4]))
        return _SPELT.get(found[2] or found[5], found[2])

    return regex(_ESCAPE).sub(character, text), marks


def _original(marks: list[tuple[int, int]], offset: int) -> int:
    return offset + marks[bisect_right(marks, offset, key=lambda mark: mark[0]) - 1][1]
