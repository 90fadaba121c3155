"""Path patterns, the same wherever a user writes one.

They are those of .gitignore, with `{a,b}`, in any letter case, and with either slash. Matching
goes name by name, so no pattern from a cloned repository can take exponential time.
"""

import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from functools import lru_cache
from itertools import islice
from typing import NamedTuple
from unicodedata import normalize

from gitsentry.base.errors import SentryError

MAX_LENGTH = 4096
MAX_ALTERNATIVES = 1000
_INNERMOST_CHOICE = re.compile(r"\{([^{}]*,[^{}]*)\}")


class _Glob(NamedTuple):
    names: tuple[str, ...]
    folders_only: bool


def is_pattern(text: str) -> bool:
    """Where a name may stand too. Brackets alone are no sign: folders are named like [id]."""
    return "*" in text or "?" in text or bool(_INNERMOST_CHOICE.search(text))


def matches(patterns: Sequence[str], path: str) -> bool:
    """The last pattern that covers `path` decides; one that starts with `!` excepts it."""
    for pattern in reversed(patterns):
        if covers(pattern.removeprefix("!"), path):
            return not pattern.startswith("!")
    return False


def covers(pattern: str, path: str) -> bool:
    """Whether the pattern names `path`, or a folder above it. A folder's path may end in `/`."""
    names = _folded(path).strip("/").split("/")
    return any(_reaches(glob, names, path.endswith("/")) for glob in parsed(pattern))


@lru_cache(maxsize=4096)
def parsed(pattern: str) -> tuple[_Glob, ...]:
    if len(pattern) > MAX_LENGTH:
        raise SentryError(f"a path pattern is longer than the limit of {MAX_LENGTH:,} characters")
    forms = list(islice(_expanded(_folded(pattern).replace("\\", "/")), MAX_ALTERNATIVES + 1))
    if len(forms) > MAX_ALTERNATIVES:
        raise SentryError(f"{pattern[:60]!r} has more than {MAX_ALTERNATIVES:,} alternatives")
    return tuple(map(_glob, filter(None, dict.fromkeys(forms))))


def _folded(text: str) -> str:
    """As the usual file systems of macOS and Windows compare names."""
    return normalize("NFC", text).lower()


def _expanded(pattern: str) -> Iterator[str]:
    waiting = [pattern]
    while waiting:
        if choice := _INNERMOST_CHOICE.search(form := waiting.pop()):
            before, after = form[: choice.start()], form[choice.end() :]
            waiting += (before + option + after for option in choice[1].split(","))
        else:
            yield form


def _glob(form: str) -> _Glob:
    names = [] if "/" in form.rstrip("/") else ["**"]
    for name in form.split("/"):
        if name.startswith("**") and name != "**":
            names += ("**", name[1:])
        elif name not in ("", "."):
            names.append(name)
    if names[-1:] == ["**"]:  # what is inside, not the folder itself
        names.append("*")
    return _Glob(tuple(names), form.endswith("/"))


def _reaches(glob: _Glob, names: list[str], is_folder: bool) -> bool:
    matched = [0]  # how many of the path's names the glob so far can stand for
    for part in glob.names:
        if part == "**":
            matched = list(range(matched[0], len(names) + 1))
        else:
            matched = [n + 1 for n in matched if n < len(names) and _fits(names[n], part)]
        if not matched:
            return False
    return is_folder or not glob.folders_only or matched[0] < len(names)


def _fits(name: str, part: str) -> bool:
    """Brackets are a class of characters, or a folder named like [id]."""
    return name == part or fnmatchcase(name, part.replace("[^", "[!"))
