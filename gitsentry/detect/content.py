"""Finding the secrets in one file's content, of any size and encoding, a piece at a time."""

import codecs
from collections.abc import Callable, Iterator
from typing import NamedTuple

from gitsentry.detect import engine
from gitsentry.detect.source import BUILT_IN, Hit, Rules, Source

Read = Callable[[int], bytes]

PIECE = 1 << 19
MARGIN = 1 << 15  # longer than any secret, so that none is cut in two
ALLOW_COMMENT = (
    rb"(?i)(?:gitsentry|gitleaks|betterleaks): ?allow\b|pragma: ?(?:allow|white)list[ -]secret"
)
_ALLOW_NEXT_LINE = rb"(?i)pragma: ?allowlist[ -]nextline[ -]secret"
_COMMENT_REACH = 2000
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}


class Secret(NamedTuple):
    line: int
    rule: str
    value: str
    commented: bool  # its line has an allow comment


def secrets_in(read: Read, path: str, rules: Rules = BUILT_IN) -> Iterator[Secret]:
    """`read` gives as many bytes as it is asked for, until the end."""
    before, piece = b"", read(PIECE)
    encoding = _MARKS.get(piece[:4]) or _MARKS.get(piece[:2])
    line = wide_line = 1
    if path and len(piece) < PIECE and (len(piece) < 300 or piece[:1] in b"0\xfe\xce"):
        yield from _whole_file(piece, path, rules)
    while piece:
        following = read(PIECE) if len(piece) == PIECE else b""
        parts = (before, piece, following[:MARGIN])
        found = _in_piece(parts, line, path, rules)
        # The bytes are always read as they are too: appending to a file mixes encodings.
        if wide := _widened(parts, encoding):
            seen = {secret.value for secret in found}
            found += (s for s in _in_piece(wide, wide_line, path, rules) if s.value not in seen)
        yield from found
        if following:
            line += piece.count(b"\n")
            wide_line += (wide[1] if wide else piece).count(b"\n")
        before, piece = piece[-MARGIN:], following


def _whole_file(data: bytes, path: str, rules: Rules) -> Iterator[Secret]:
    if data[:1] in b"0\xfe\xce" or len(data.split()) == 1:
        from gitsentry.detect.detectors.keys import whole_file

        for hit in whole_file(Source(data, path)):
            if not _in_piece((b"", data, b""), 1, path, rules):
                yield Secret(data.count(b"\n", 0, hit.start) + 1, hit.rule, hit.value, False)


def _widened(parts: tuple[bytes, ...], encoding: str | None) -> tuple[bytes, ...] | None:
    """The same text with one byte to an ASCII character, if some of it has two or four."""
    if encoding:
        return tuple(part.decode(encoding, "replace").encode() for part in parts)
    if b"\0" in parts[1]:
        import re

        if re.search(rb"\0(?:[ -~]\0){8}", parts[1]):
            return tuple(part.replace(b"\0", b"") for part in parts)
    return None


def _in_piece(parts: tuple[bytes, ...], line: int, path: str, rules: Rules) -> list[Secret]:
    """Those that start in the middle part, whose first line is `line`."""
    if not parts[0]:
        parts = (b"", parts[1].removeprefix(codecs.BOM_UTF8), parts[2])
    data = b"".join(parts)
    hits = engine.find(data, path, rules=rules)
    counted = low = len(parts[0])
    found = []
    has_comments = bool(hits) and (b"allow" in (lower := data.lower()) or b"whitelist" in lower)
    for hit in hits:
        if low <= hit.start < low + len(parts[1]):
            start = _first_line(data, hit)
            line += data.count(b"\n", counted, start) - data.count(b"\n", start, counted)
            counted = start
            commented = has_comments and _is_commented(data, start, hit.end)
            found.append(Secret(line, hit.rule, hit.value, commented))
    return found


def _first_line(data: bytes, hit: Hit) -> int:
    """A private key is reported where its armour begins."""
    if hit.rule != "private-key":
        return hit.start
    begin = data.rfind(b"BEGIN ", max(0, hit.start - 600), hit.start)
    return begin if begin >= 0 else hit.start


def _is_commented(data: bytes, start: int, end: int) -> bool:
    import re

    floor = max(0, start - _COMMENT_REACH)
    low = data.rfind(b"\n", floor, start) + 1 or floor
    high = data.find(b"\n", end, end + _COMMENT_REACH)
    if re.compile(ALLOW_COMMENT).search(data, low, high if high >= 0 else end + _COMMENT_REACH):
        return True
    above = data.rfind(b"\n", floor, max(0, low - 1)) + 1 or floor
    return bool(re.compile(_ALLOW_NEXT_LINE).search(data, above, low))
