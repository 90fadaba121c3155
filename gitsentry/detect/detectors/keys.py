"""Private keys in PEM and similar armour, and files that hold nothing but a credential."""

from collections.abc import Iterable, Iterator

from gitsentry.detect import names, values
from gitsentry.detect.source import Hit, Source, regex

_LONGEST = 20_000
# Between the lines of a key stand line ends, escapes, quotes, comment marks and line numbers.
_GAP = r"""(?:\\+[nr]|&#x?\w{1,3};|<br ?/?>|\d{1,6}(?:\t|\xe2\x86\x92)|[\s"'`+,.\\#*>;-])"""
_HEADER = r"(?:Proc-Type|DEK-Info|Version|Comment):[^\n\\]{0,200}"
_LINE = r"(?:[A-Za-z0-9+/=]|\\/)"
_PKCS12 = r"(?s)0(?:\x82..|\x80)\x02\x01\x030"
_KEY_BAG = "\x2a\x86\x48\x86\xf7\x0d\x01\x0c\x0a\x01\x02"
_JAVA_KEY = "\x2b\x06\x01\x04\x01\x2a\x02"
_DER_KEY = r"(?s)0(?:\x82..|\x81.|.)\x02\x01(?:\x00(?:\x02\x82|\x02\x81|0.\x06)|\x01\x04[ 0B])"


def armoured(source: Source, ends: Iterable[int]) -> Iterator[Hit]:
    text = source.text
    for end in ends:
        if "BEGIN" not in text[max(0, end - 50) : end]:
            continue
        first = regex(rf"(?:{_GAP}|{_HEADER}){{0,200}}+(?={_LINE}{{40}})").match(text, end)
        if not first:
            continue
        start = first.end()
        stop = regex(r"----+ ?(?:END|BEGIN)").search(text, start, start + _LONGEST)
        body = regex(rf"{_LINE}++(?:{_GAP}{{1,80}}+{_LINE}{{16,}}+)*+(?:{_GAP}{{1,80}}+{_LINE}++)?")
        found = body.match(text, start, stop.start() if stop else start + _LONGEST)
        if not found:
            continue
        value = regex(r"\\+[nr]|[^A-Za-z0-9/]").sub("", found[0])
        typed = values.naturalness(value[-200:]) > 0.7 or len(set(value)) < 20
        cut_short = len(value) < 200 and "..." in text[start : found.end() + 10]
        if len(value) >= 56 and not typed and not cut_short and "EXAMPLE" not in value:
            yield Hit(start, found.end(), "private-key", value)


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
