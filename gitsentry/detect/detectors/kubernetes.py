"""The values of a Kubernetes Secret, whatever they are called."""

from collections.abc import Iterable, Iterator

from gitsentry.detect import names, values
from gitsentry.detect.source import Hit, Source, regex

_REACH = 8000
_SECTION = r"""(?m)^([ \t]*)"?(data|stringData)"?:[ {\r]*\n((?:\1[ \t]+.*\n?|[ \t\r]*\n)+)"""
_ENTRY = r"""(?m)^[ \t]+"?([\w.-]+)"?: +(?:[|>]-?\s+)?["']?([^\s"']{8,})["']?,?[ \t\r]*(?:#.*)?$"""


def secret_data(source: Source, ends: Iterable[int]) -> Iterator[Hit]:
    text, done = source.text, 0
    for end in ends:
        if end <= done:
            continue
        low = max(done, end - _REACH, text.rfind("\n---", max(0, end - _REACH), end))
        following = text.find("\n---", end, end + _REACH)
        done = following if following >= 0 else end + _REACH
        for section in regex(_SECTION).finditer(text, low, done):
            for entry in regex(_ENTRY).finditer(text, *section.span(3)):
                value = values.from_base64(entry[2]) if section[2] == "data" else entry[2]
                if value is None and names.role(entry[1]):
                    value = entry[2]  # a key of raw bytes
                if value and _is_secret(source, entry[1], value.strip()):
                    yield Hit(*entry.span(2), "kubernetes-secret", entry[2])


def _is_secret(source: Source, name: str, value: str) -> bool:
    if (names.describes(name) and not names.role(name)) or values.is_stand_in(value):
        return False
    if source.illustrative:
        return values.is_strong(value)
    if not names.role(name):
        return values.is_strong(value) or values.is_elaborate(value)
    return values.is_generated(value) or values.is_chosen(value) or values.is_wordy_password(value)
