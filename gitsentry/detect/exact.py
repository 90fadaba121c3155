"""Finding values that are known in advance, as they are, escaped, in base64 or in hex."""

import re
from binascii import b2a_base64
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from typing import NamedTuple

from gitsentry.detect.rules import vocabulary as words
from gitsentry.detect.source import Hit, Known, regex

MARK = "[REDACTED:"
SHORTEST = 4
_SHORTEST_ENCODED = 6  # fewer bytes turn up in any image
_SHORTEST_GLUED = 8  # a shorter value counts only where it is not part of a word
_PROBE = 12
_HEAD = 48  # characters by which the beginning of a value is known in a stream
_WRAP = r"(?:\r?\n)?"
_CUT_ESCAPE = r"""(?:[%\\&\r][%\\\w#]{0,11}|[\x80-\xff'"\\]{1,4})\Z"""
_NAMED_ESCAPES = {
    "\n": r"\r\n|\\+n|\\+r\\+n|%0D%0A",
    "\t": r"\\+t",
    "\r": r"\\+r",
    " ": r"\+",
    "&": "&amp;",
    "<": "&lt;",
    ">": "&gt;",
    '"': "&quot;",
    "'": r"&apos;|'\\''|''|'\x22'\x22'",
}
_URL_SAFE = {"+": "[+-]|%2[Bb]", "/": r"[/_]|\\/|%2[Ff]"}


class Form(NamedTuple):
    """One spelling of a value. Most texts hold none of the probes, and then nothing is compiled."""

    text: str
    kind: str  # plain, base64 or hex
    probes: tuple[str, ...]

    def pieces(self) -> list[str]:
        if self.kind == "plain":
            return [*map(_spellings, self.text)]
        return [f"(?:{_URL_SAFE[c]})" if c in _URL_SAFE else c for c in self.text]

    def pattern(self) -> str:
        if self.kind != "plain":
            # The characters at both ends of base64 hold a few of its bits too.
            edge = "[A-Za-z0-9+/_-]?" if self.kind == "base64" else ""
            return _WRAP.join(self.pieces()) + edge
        whole = "".join(self.pieces())
        if len(self.text) >= _SHORTEST_GLUED:
            return whole
        starts = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=%[0-9A-F]{2})|(?<=[\d\[]m)|(?<= -p))"
        return rf"{starts}{whole}(?![A-Za-z0-9])"

    def beginning(self) -> str:
        """Matches its first characters, or as many of them as there are before the end."""
        first, *rest = self._replace(text=self.text[:_HEAD]).pieces()
        gap = "" if self.kind == "plain" else _WRAP
        later = "".join(f"(?:{gap}{piece}|{gap}(?:{_CUT_ESCAPE}|\\Z))" for piece in rest)
        return (first if self.text[0].isalnum() else f"(?:{first}|{_CUT_ESCAPE})") + later


def _spellings(character: str) -> str:
    """A pattern for it in text that has one character for each byte."""
    if character.isascii() and character.isalnum():
        return character
    data, code = _bytes(character), ord(character)
    units = character.encode("utf-16-be", "surrogatepass").hex()
    escapes = (
        "".join(f"(?:%|%25|\\\\+x){byte:02x}" for byte in data),
        "".join(rf"\\+u{units[n : n + 4]}" for n in range(0, len(units), 4)),
        f"&#0*{code};|&#x0*{code:x};",
        *filter(None, [_NAMED_ESCAPES.get(character)]),
    )
    return rf"(?:(?i:{'|'.join(escapes)})|\\{{0,7}}{re.escape(data.decode('latin-1'))})"


def _bytes(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


@lru_cache(2048)
def forms(value: str) -> tuple[Form, ...]:
    found = [Form(value, "plain", (max(regex("[^A-Za-z0-9]+").split(value), key=len),))]
    data = _bytes(value)
    if len(data) >= _SHORTEST_ENCODED:
        encoded = [(data.hex(), "hex"), (data.hex().upper(), "hex")]
        for shift in range(3):  # the bytes before it decide where its groups of three fall
            text = b2a_base64(bytes(shift) + data).decode()
            encoded.append((text[(shift * 4 + 2) // 3 : (shift + len(data)) * 4 // 3], "base64"))
        found += (Form(text, kind, _halves(text)) for text, kind in dict.fromkeys(encoded))
    return tuple(found)


def _halves(text: str) -> tuple[str, ...]:
    """A line break spoils at most one of them."""
    size = min(_PROBE, len(text) // 2)
    return tuple(max(regex("[+/]").split(part), key=len) for part in (text[:size], text[-size:]))


def is_ordinary(value: str) -> bool:
    """Whether it is made of the words that programs and placeholders are made of."""
    if len(value) < SHORTEST or value in ("127.0.0.1", "0.0.0.0"):
        return True
    spelt = value.lower().strip("<>")
    if not spelt.isascii() or not spelt.replace("-", "").replace("_", "").isalpha():
        return False
    found = spelt.replace("-", " ").replace("_", " ").split()
    if "your" in found or not spelt.strip("x-_"):
        return True
    common = (words.TECHNICAL_WORDS, words.PLACEHOLDER_WORDS, words.SETTING_VALUES)
    return len(found) < 4 and all(any(word in kind for kind in common) for word in found)


def parts_of(value: str) -> list[str]:
    """What gives a value away by itself: a URL's password, or a line of a key."""
    if "\n" not in value:
        passwords = regex(r"://[^\s:/]*:(\S+)@").findall(value) if "://" in value else []
        return [password for password in passwords if not is_ordinary(password)]
    runs = regex(r"[A-Za-z0-9+/]{24,}").findall(value.replace("\\n", "\n"))
    # The first line of an OpenSSH key is the same in all of them.
    random = (run for run in runs if regex(r"\d").search(run) and not run.islower())
    return [run for run in random if not run.startswith("b3BlbnNzaC1r")]


def telling_parts(value: str) -> list[str]:
    return [] if is_ordinary(value) else [value, *parts_of(value)]


def find(text: str, known: Iterable[Known]) -> Iterator[Hit]:
    """`text` has one character for each byte."""
    for name, value in known:
        for form in forms(value) if len(value) <= len(text) else ():
            if any(probe in text for probe in form.probes):
                for found in re.finditer(form.pattern(), text, re.ASCII):
                    if not _in_mark(text, *found.span()):
                        yield Hit(*found.span(), name, value)


def _in_mark(text: str, start: int, end: int) -> bool:
    opening = text.rfind(MARK, max(0, start - 150), start + len(MARK))
    mark = opening >= 0 and regex(r"\[REDACTED:[\w.-]+\]").match(text, opening)
    return bool(mark and end <= mark.end())


class Masker:
    """Masks values in a stream. It holds back only what may be the beginning of one."""

    def __init__(self, known: Iterable[Known]) -> None:
        self._known = tuple(known)
        self._forms = [form for _, value in self._known for form in forms(value)]
        self._held = ""
        self._shown = ""  # the last of what was passed on, which says where a word begins

    def feed(self, data: bytes) -> bytes:
        """What can be shown now. Empty `data` ends the stream."""
        text, done = self._shown + self._held + data.decode("latin-1"), len(self._shown)
        hits = sorted(hit for hit in find(text, self._known) if hit.end > done)
        cut = self._undecided(text, done) if data else len(text)
        for hit in reversed(hits):
            cut = hit.start if hit.start < cut < hit.end else cut
        cut, shown = max(cut, done), []
        for hit in hits:
            if hit.start < cut and hit.end > done:
                lines = "\n" * text.count("\n", max(done, hit.start), hit.end)
                mark = f"{MARK}{hit.rule}]" if hit.start >= done else ""
                shown += [text[done : hit.start], mark, lines]
                done = hit.end
        shown.append(text[done:cut])
        cut = max(cut, done)
        self._shown, self._held = text[max(0, cut - 2 * _HEAD) : cut], text[cut:]
        return "".join(shown).encode("latin-1")

    def _undecided(self, text: str, done: int) -> int:
        """Where the text starts that more input could turn into a value."""
        cut = len(text)
        last_line = text[-61:].rstrip("\r\n")
        may_wrap = not text.endswith("\n") or regex(r"[\w+/-]{59,}").fullmatch(last_line)
        for form in self._forms:
            start = max(done, len(text) - 6 * len(form.text))
            if not (may_wrap or form.kind == "plain") or not _may_begin(form, text[start:]):
                continue
            beginning = _beginning(form)
            while (found := beginning.search(text, start)) and found.start() < cut:
                start = found.start() + 1
                if found.end() == len(text) or _is_unfinished(form, text, found.start()):
                    cut = found.start()
        return cut


def _may_begin(form: Form, tail: str) -> bool:
    """A quick look that spares compiling most patterns."""
    first, tail = form.text[:3], tail.replace("\r", "").replace("\n", "")
    plain = first.isascii() and first.isalnum()
    return not plain or first in tail or tail.endswith((first[:1], first[:2]))


@cache
def _beginning(form: Form) -> "re.Pattern[str]":
    return re.compile(form.beginning(), re.ASCII)


def _is_unfinished(form: Form, text: str, start: int) -> bool:
    """Whether a long value, whose beginning stands at `start`, has yet to end."""
    if len(form.text) <= _HEAD:
        return False
    return not re.compile(form.pattern(), re.ASCII).match(text, start)
