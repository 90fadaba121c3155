"""Which values of an env file are secrets, and which are settings that any text may mention."""

from collections.abc import Iterator

from gitsentry.detect import names, values
from gitsentry.detect.exact import is_ordinary, parts_of
from gitsentry.detect.rules import vocabulary as words
from gitsentry.detect.source import Known, regex

_ENTRY = (
    r"(?m)^[ \t]*(?:export[ \t]+)?([A-Za-z_][\w.-]{0,63})[ \t]*(?:=|: )[ \t]*"
    r"""(?:"((?:[^"\\]|\\.){0,32000}+)"|'([^']{0,32000}+)'|`([^`]{0,32000}+)`|(.{0,32000}))"""
)
_FOR_BROWSERS = ("NEXT_PUBLIC_", "NUXT_PUBLIC_", "EXPO_PUBLIC_", "PUBLIC_", "VITE_", "REACT_APP_")
_SHORTEST_UNNAMED = 8
# A number, a path, a host, an address, a list of such, or a version.
_LOCATES = r"[\d.,:_ -]{1,15}[a-z]{0,3}|[~.]{0,2}/\S*|[A-Za-z]:\\.*|[\w.@:,*-]+\.[a-z]{2,}(?::\d+)?"


def entries(text: str) -> Iterator[Known]:
    for found in regex(_ENTRY).finditer(text):
        name, double, single, ticked, bare = found.groups()
        if double is not None:
            value = regex(r"""\\([n"\\$])""").sub(lambda m: m[1].replace("n", "\n"), double)
        else:
            value = single or ticked or regex(r"(?:^|[ \t])#").split(bare or "")[0]
        if single or not regex(r"\$[{(]|^\$[A-Z_]+$").search(value):
            yield Known(name, value.strip())


def secrets_of(text: str) -> Iterator[Known]:
    for name, value in entries(text):
        if _is_secret(name, value):
            yield Known(name, value)
        yield from (Known(name, part) for part in parts_of(value))
        if "://" in value and "\n" not in value and not name.startswith(_FOR_BROWSERS):
            keys = regex(r"(?<=[/=])[\w-]{20,}(?![\w.-])").findall(value)
            yield from (Known(name, key) for key in keys if values.is_generated(key))


def is_doubtful(known: Known) -> bool:
    """Whether neither its name nor its spelling says that it is a secret."""
    return not names.role(known.name) and bool(regex(r"[A-Za-z_ -]+\d?").fullmatch(known.value))


def _is_secret(name: str, value: str) -> bool:
    if is_ordinary(value) or regex(r"[a-z][\w+.:-]*://\S*").fullmatch(value):
        return False
    role = names.role(name)
    if name.startswith(_FOR_BROWSERS) and not names.insists(name):
        return False
    parts = names.split(name)
    if role in ("password", "secret") or parts[-1:] in (["pin"], ["salt"]):
        return not regex(r"[~.]{0,2}/[a-z._/-]+|\d{1,3}[a-z]").fullmatch(value)
    if len(value.encode()) < _SHORTEST_UNNAMED or regex(_LOCATES).fullmatch(value):
        return False
    is_public = not {"public", "publishable"}.isdisjoint(parts)
    is_setting = names.describes(name) or not words.SETTING_NAMES.isdisjoint(parts[-1:])
    if role or not (is_public or is_setting):
        return True
    return not is_public and values.is_generated(value, 24) and "/" not in value
