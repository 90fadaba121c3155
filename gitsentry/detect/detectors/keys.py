"""Private keys in PEM and similar armour, and files that hold nothing but a credential."""

import re
from binascii import a2b_base64
from collections.abc import Iterable, Iterator
from itertools import pairwise

from gitsentry.detect import names, values
from gitsentry.detect.rules.syntax import BYTE, KEY_OPENING
from gitsentry.detect.source import Hit, Source, regex

Span = tuple[int, int]

_LONGEST = 20_000
_TELLING = 200  # characters of a body; the first ones of a long key are its public part
_WRAPPING = 300  # the most that stands between two lines: a path, a time, a call
_LINE_WIDTHS = (60, 80)
_MARK = r"----+ ?(?:END|BEGIN)"
_RUN = r"(?:(?<=\\[nr])|(?<!\\))[A-Za-z0-9+/]++=*"
_GLUED = r"(?<!\\)[A-Za-z0-9/]"  # to what is before it, as in a certificate or an image
_OPENSSH = "b3BlbnNzaC1r"
_DER_START = r"(?s)0(?:\x82..|\x81.|[ -\x7f])(?:\x02\x01[\x00\x01][\x02\x04\x30]|0.\x06\x09)"
# Between the lines of a key stand line ends, escapes, quotes, comment marks and line numbers.
_GAP = r"""(?:\\+[nr]|&#x?\w{1,3};|<br ?/?>|\d{1,6}(?:\t|\xe2\x86\x92)|[\s"'`+,.\\#*>;-])"""
_HEADER = r"(?:Proc-Type|DEK-Info|Version|Comment):[^\n\\]{0,200}"
_LINE = r"(?:[A-Za-z0-9+/=]|\\/)"
_COMMENT = r"//.{0,200}+|/\*[^*]{0,200}+\*/"
_BETWEEN_BYTES = rf"(?:[\s\\]|{_COMMENT})*+"
_BYTE_LIST = rf"{_BETWEEN_BYTES}({BYTE}(?: ?,{_BETWEEN_BYTES}{BYTE}){{15,}}+)"
_KEY_SIZES = (16, 20, 24, 32, 48, 64)
_SELF_TEST = r"(?i:test|vector|example|\b(?:rfc|nist|fips))"
_PKCS12 = r"(?s)0(?:\x82..|\x80)\x02\x01\x030"
_KEY_BAG = "\x2a\x86\x48\x86\xf7\x0d\x01\x0c\x0a\x01\x02"
_JAVA_KEY = "\x2b\x06\x01\x04\x01\x2a\x02"
_DER_KEY = r"(?s)0(?:\x82..|\x81.|.)\x02\x01(?:\x00(?:\x02\x82|\x02\x81|0.\x06)|\x01\x04[ 0B])"


def armoured(source: Source, ends: Iterable[int]) -> Iterator[Hit]:
    """The body after a BEGIN line, or before an END line whose BEGIN was cut off."""
    text, done = source.text, 0
    for end in ends:
        mark = text[max(0, end - 50) : end]
        if mark.rfind("BEGIN") > mark.rfind("END "):
            stop = regex(_MARK).search(text, end, end + _LONGEST)
            high = stop.start() if stop else end + _LONGEST
            yield from _key(text, _plain_body(text, end, high))
            first = next(_long_runs(text, end, min(high, end + 3 * _WRAPPING)), None)
            whole = first and (stop or _LINE_WIDTHS[0] <= len(first[0]) <= _LINE_WIDTHS[1])
            if first and whole and "\0" not in text[end : first.start()]:
                yield from _key(text, _wrapped_body(text, first, high))
            done = high + 60 if stop else end
        elif "END " in mark and end > done:
            yield from _key(text, _body_before(text, done, text.rfind("END ", 0, end)))
            done = end


def headless(source: Source, ends: Iterable[int]) -> Iterator[Hit]:
    """A body that says by its first bytes that it is a private key."""
    text, done = source.text, 0
    for end in ends:
        opening = end > done and regex(KEY_OPENING).search(text, max(0, end - 24), end)
        first = opening and regex(_RUN).match(text, opening.start(), end + _LONGEST)
        if not first:
            continue
        done, length = first.end(), _encoded_length(first[0])
        if not length or regex(_GLUED).match(text, first.start() - 1, first.start()):
            continue
        stop = regex(_MARK).search(text, end, end + _LONGEST)
        body = _wrapped_body(text, first, stop.start() if stop else end + _LONGEST, length)
        done = body[-1][1]
        if sum(high - low for low, high in body) >= min(length - 2, _TELLING):
            yield from _key(text, body)


def _encoded_length(body: str) -> int:
    """In base64, of the key that begins so; 0 if it is none."""
    if body.startswith(_OPENSSH):
        return _LONGEST
    head = a2b_base64(regex(r"[^\w+/]").sub("", body[:24])[:12].ljust(12, "A"))
    if not regex(_DER_START).match(head.decode("latin-1")):
        return 0
    extra = max(0, head[1] - 0x80)  # the bytes that hold a long length
    size = 2 + extra + (int.from_bytes(head[2 : 2 + extra]) if extra else head[1])
    return (size + 2) // 3 * 4


def _plain_body(text: str, start: int, stop: int) -> list[Span]:
    first = regex(rf"(?:{_GAP}|{_HEADER}){{0,200}}+(?={_LINE}{{40}})").match(text, start)
    body = regex(rf"{_LINE}++(?:{_GAP}{{1,80}}+{_LINE}{{16,}}+)*+(?:{_GAP}{{1,80}}+{_LINE}++)?")
    found = first and body.match(text, first.end(), stop)
    return [found.span()] if found else []


def _long_runs(text: str, start: int, stop: int, least: int = 32) -> Iterator["re.Match[str]"]:
    """Lines of base64. Paths and ids in what wraps them are not random enough, or in one case."""
    for run in regex(_RUN).finditer(text, start, stop):
        line = run[0]
        if len(line) < least or line.islower() or line.isupper() or "CDEFGH" in line:
            continue
        if values.naturalness(line) < 0.62 or "AAAA" in line:
            yield run


def _wrapped_body(
    text: str, first: "re.Match[str]", stop: int, length: int = _LONGEST
) -> list[Span]:
    """The lines from `first` on, whatever stands between them."""
    body, size = [first.span()], len(first[0])
    for run in regex(_RUN).finditer(text, first.end(), stop):
        if size >= length or not _follows(text, body[-1][1], run.start()):
            break
        as_wide = len(run[0]) == len(first[0]) and not run[0].islower()
        if as_wide or any(_long_runs(text, *run.span(), min(len(first[0]), 32))):
            body.append(run.span())
            size += min(len(run[0]), len(first[0]))  # a diff's + is glued to each line
    return body + (_last_line(text, body[-1], stop) if size < length else [])


def _follows(text: str, end: int, start: int) -> bool:
    return start - end <= _WRAPPING and text.count("\n", end, start) <= 5


def _last_line(text: str, above: Span, stop: int) -> list[Span]:
    """Too short to look random, it is known by being wrapped like the line above it."""
    if text[above[1] - 1] == "=":
        return []
    lead = re.escape(text[max(0, above[0] - 1) : above[0]] or "\n")
    high = min(stop, above[1] + _WRAPPING)
    if two_lines := regex(r".*\n.*\n").match(text, above[1], high):
        high = two_lines.end()
    trail = re.escape(text[above[1] : above[1] + 1]) if above[1] < len(text) else ""
    short = re.compile(rf"(?<={lead})\+?(?:[A-Za-z0-9+/=]{{4}})+(?={trail}|\Z)")
    return [found.span() for found in short.finditer(text, above[1], high)][-1:]


def _body_before(text: str, floor: int, stop: int) -> list[Span]:
    body: list[Span] = []
    for run in reversed(list(_long_runs(text, max(floor, stop - _LONGEST), stop))):
        if not _follows(text, run.end(), body[-1][0] if body else max(run.end(), stop - _WRAPPING)):
            break
        if "-----" in text[run.end() : body[-1][0] if body else stop - 5]:
            break  # the body of a certificate above it
        body.append(run.span())
    return body[::-1] + _last_line(text, body[0], stop) if body else []


def _key(text: str, body: list[Span]) -> Iterator[Hit]:
    value = regex(r"\\+[nr]|[^A-Za-z0-9/]").sub("", "".join(text[a:b] for a, b in body))
    if len(value) < 56 or "EXAMPLE" in value:
        return
    start, end = body[0][0], body[-1][1]
    typed = values.naturalness(value[-200:]) > 0.7 or len(set(value)) < 20
    cut_short = len(value) < _TELLING and "..." in text[start : end + 10]
    if not typed and not cut_short:
        yield Hit(start, end, "private-key", value)


def byte_list(source: Source, ends: Iterable[int]) -> Iterator[Hit]:
    """`uint8_t aes_key[] = {0x2b, 0x7e, …}`."""
    text, done = source.text, 0
    for end in ends:
        opening = max(text.rfind(bracket, max(0, end - 400), end) for bracket in "{[")
        found = end > done and regex(_BYTE_LIST, re.I).match(text, opening + 1, end + _LONGEST)
        if not found:
            continue
        done = found.end()
        numbers = regex(r"0x[0-9a-f]+|-?\d+").findall(regex(_COMMENT).sub("", found[1].lower()))
        key = bytes(int(n, 16 if "x" in n else 10) % 256 for n in numbers)
        statement = text[max(0, opening - 120) : opening].rstrip().rpartition("\n")[2]
        declared = regex(r"\[[^\]]*\]|=.*").sub(" ", statement.rpartition(", ")[2])
        telling = [name for name in regex(r"\w+").findall(declared) if names.role(name)]
        if telling and _is_key_material(source, telling[-1], key, opening):
            yield Hit(*found.span(1), "generic-secret", key.hex())


def _is_key_material(source: Source, name: str, key: bytes, offset: int) -> bool:
    if source.is_illustration(offset) or regex(_SELF_TEST).search(name):
        return False
    if regex(_DER_KEY).match(key.decode("latin-1")):
        return True
    if len(key) not in _KEY_SIZES or name.lower().endswith("keys"):
        return False
    steps = {second - first for first, second in pairwise(key)}
    spread = max(key) - min(key) > 64  # unlike a table of small numbers or of key codes
    random = len(set(key)) > len(key) / 2 and len(steps) > len(key) / 2 and spread
    above = source.text[max(0, offset - 400) : offset]
    return random and not values.is_made_up(key.hex()) and not regex(_SELF_TEST).search(above)


def whole_file(source: Source) -> Iterator[Hit]:
    text, name = source.text, source.path.rpartition("/")[2]
    if (
        (regex(_PKCS12).match(text) and _KEY_BAG in text)
        or (text.startswith(("\xfe\xed\xfe\xed", "\xce\xce\xce\xce")) and _JAVA_KEY in text)
        or regex(_DER_KEY).match(text)
    ):
        if name != "debug.keystore":  # Android's, whose password is public
            yield Hit(0, len(text), "key-store", text)
    elif len(text) < 300 and source.kind != "code" and not source.illustrative:
        value = text.removeprefix("\xef\xbb\xbf").strip()
        role = names.role(name.removesuffix(".txt"))
        fits = values.is_generated(value) or (role == "password" and values.is_chosen(value))
        plain = regex(r"[^\s=]+=*").fullmatch(value)
        if role and fits and plain and not values.is_stand_in(value):
            yield Hit(text.index(value), text.index(value) + len(value), "credential-file", value)
