"""The files that a change to some names would reach."""

import re

from gitsentry.code.index import Index, with_current
from gitsentry.code.names import name_hash
from gitsentry.code.task import written_as_code
from gitsentry.code.words import hashed
from gitsentry.project import Project

_MOST_NAMES = 20
_COMPOUND = re.compile(r"[a-z][A-Z]|[a-zA-Z]_[a-zA-Z]")


def files_using(project: Project, text: str) -> list[str]:
    """Those whose code uses a name that `text` writes as code, and documents that spell it."""
    names = [name for name in written_as_code(text) if len(hashed(name))][:_MOST_NAMES]
    return with_current(project, lambda index: _users(index, names)) if names else []


def _users(index: Index, names: list[str]) -> list[str]:
    found: set[int] = set()
    for name in names:
        if is_compound := _COMPOUND.search(name):
            holding = index.words.holding(int(hashed(name)[-1]))  # its parts, then itself
            found.update(file for file in holding if not index.files[file].language)
        if is_compound or index.defined.holding(name_hash(name)):
            found.update(index.used.holding(name_hash(name)))
    return sorted(index.files[file].path for file in found)
