"""Keeping search free of copies and of memories about code that left long ago."""

import os
import time
from collections.abc import Callable
from functools import cache
from hashlib import blake2b
from typing import NamedTuple

from gitsentry.base import clock
from gitsentry.base.text import plural
from gitsentry.brain.entry import canonical
from gitsentry.brain.kinds import kinds_with
from gitsentry.brain.record import Record
from gitsentry.git.process import nul_split
from gitsentry.memory.facts import current
from gitsentry.memory.forget import retract
from gitsentry.memory.renames import track
from gitsentry.memory.staleness import MAX_FILES, file_states
from gitsentry.memory.terms import is_binding
from gitsentry.project import Project

RETIRE_SECONDS = 90 * 86400
_KINDS = kinds_with(tidied=True)
_DERIVED = ("related", "sketches", "cause", "supersedes")
_PAGE = 2000


class Tidied(NamedTuple):
    duplicates: list[str]
    retired: list[str]


def tidy(project: Project, *, dry_run: bool = False, age: float = RETIRE_SECONDS) -> Tidied:
    """Hide later copies of a record, and retire old records whose files are all gone.

    No text is removed, and a question about the past still finds what was retired.
    """
    track(project, deep=True)
    cutoff, result = clock.iso(time.time() - age), Tidied([], [])
    on_branches = cache(lambda: _paths_on_branches(project))
    first: dict[bytes, tuple[str, int, str]] = {}
    page = project.catalog.find(kinds=_KINDS, limit=_PAGE)
    while page:
        for record in current(project, page):
            if record.time < cutoff and _is_orphan(project, record, on_branches):
                result.retired.append(record.id)
                continue
            place = (record.time, record.clock, record.id)
            if (other := first.setdefault(mark := _content(record), place)) != place:
                first[mark] = min(other, place)
                result.duplicates.append(max(other, place)[2])
        page = project.catalog.find(kinds=_KINDS, before=page[-1], limit=_PAGE)
    if not dry_run:
        for start in range(0, len(result.duplicates), _PAGE):
            retract(project, result.duplicates[start : start + _PAGE], "duplicate")
        for start in range(0, len(result.retired), _PAGE):
            ids = result.retired[start : start + _PAGE]
            text = f"Retired {plural(len(ids), 'record')} whose files are gone"
            project.ledger.append(Record("retirement", text, data={"supersedes": ids}))
    return result


def _content(record: Record) -> bytes:
    """The same trouble on another day is news."""
    day = record.time[:10] if record.kind == "incident" else ""
    terms = {name: value for name, value in record.data.items() if name not in _DERIVED}
    about = (record.kind, record.author, record.severity, record.key, day, terms)
    text = " ".join(record.text.casefold().split()).rstrip(".")
    return blake2b(canonical([text, sorted(record.files), sorted(record.tags), about])).digest()[
        :16
    ]


def _is_orphan(project: Project, record: Record, on_branches: Callable[[], set[str]]) -> bool:
    """Its files are gone from this working tree and from every branch."""
    grave = is_binding(record) or record.severity in ("high", "critical")
    states = [] if grave or len(record.files) > MAX_FILES else file_states(project, record)
    return bool(states) and all(
        file.state == "gone" and not os.path.isabs(file.now) and file.now not in on_branches()
        for file in states
    )


def _paths_on_branches(project: Project) -> set[str]:
    repo = project.repo
    trees = set(repo.text("for-each-ref", "--format=%(tree)", "refs/heads").split())
    listings = (repo.run("ls-tree", "-r", "-t", "-z", "--name-only", tree) for tree in trees)
    return {path for listing in listings for path in nul_split(listing)}
