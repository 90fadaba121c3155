"""The origins of the lines in the working tree: of each version of a file, and of removed lines.

An origin is the id of an agent's change, or empty. A file that no agent has touched has no row.
"""

import json
import os
from collections.abc import Collection, Iterator, Sequence
from typing import Any, NamedTuple

from gitsentry.changes import database
from gitsentry.changes.lines import Text, runs
from gitsentry.changes.matching import Source, around
from gitsentry.changes.model import Step
from gitsentry.project import Project

RECENT = 30  # versions, and removals, of one file that are looked at and kept
_ELSEWHERE = 8  # removals from other files that are looked at
_MOST_REMOVED = 20_000
Statement = tuple[str, Sequence[Any]]


class Version(NamedTuple):
    blob: str
    stored: str

    def origins(self, length: int) -> list[str]:
        """For the lines of a `Text` of that length."""
        origins = [""] * (length + 2)
        for start, count, change in json.loads(self.stored):
            origins[start : start + count] = [change] * count
        return origins[: length + 2]


NONE = Version("", "[]")


class Removal(NamedTuple):
    source: Source
    shelved: bool  # git had the file as it was, in a stash or the index, so it could give it back
    cut: bool  # someone deleted them, as opposed to git or a restore
    here: bool  # from the file that is asked about


def recent(project: Project, worktree: str, path: str, before: float = 1e18) -> list[Version]:
    """Newest first, of those that came to be before the save point with that `order`."""
    query = """SELECT blob, origins FROM versions WHERE path = ? AND worktree = ? AND since < ?
    ORDER BY n DESC LIMIT ?"""
    found = database.rows(project, query, os.fsencode(path), worktree, before, RECENT)
    return [Version(*row) for row in found]


def with_content(project: Project, path: str, blob: str) -> Version | None:
    """The last version of this file that had this content, in any worktree."""
    query = "SELECT blob, origins FROM versions WHERE path = ? AND blob = ? ORDER BY n DESC LIMIT 1"
    return next((Version(*r) for r in database.rows(project, query, os.fsencode(path), blob)), None)


def add(worktree: str, path: str, blob: str, since: int, origins: Sequence[str]) -> Statement:
    row = (worktree, os.fsencode(path), blob, since, json.dumps(runs(origins)))
    return "INSERT INTO versions VALUES (NULL, ?, ?, ?, ?, ?)", row


def removed_source(text: Text, origins: Sequence[str], removed: Collection[int]) -> Source:
    keys: list[int | None] = [None] * len(text.keys)
    for number in around(removed, len(text)):
        keys[number] = text.keys[number]
    return Source(keys, [origins[n] if n in removed else None for n in range(len(keys))])


def add_removal(path: str, source: Source, shelved: bool, cut: bool) -> Iterator[Statement]:
    """Unknown stretches are stored as one unknown line."""
    lines = [
        (key, origin)
        for number, (key, origin) in enumerate(zip(source.keys, source.origins, strict=True))
        if key is not None or source.keys[number - 1] is not None
    ]
    if len(lines) <= _MOST_REMOVED:
        row = (os.fsencode(path), shelved, cut, json.dumps(list(zip(*lines, strict=True))))
        yield "INSERT INTO removed VALUES (NULL, ?, ?, ?, ?)", row


def removals(project: Project, path: str) -> list[Removal]:
    """Newest first: this file's, and the last few of any file."""
    query = """SELECT lines, shelved, cut, path = ?1 FROM removed
    WHERE n IN (SELECT n FROM removed WHERE path = ?1 ORDER BY n DESC LIMIT ?2)
    OR n > (SELECT max(n) FROM removed) - ?3 ORDER BY n DESC"""
    found = database.rows(project, query, os.fsencode(path), RECENT, _ELSEWHERE)
    return [Removal(Source(*json.loads(lines)), *facts) for lines, *facts in found]


def add_step(step: Step) -> Statement:
    return "INSERT OR IGNORE INTO steps VALUES (?, ?)", (step.change, json.dumps(step))


def steps(project: Project, changes: Collection[str]) -> dict[str, Step]:
    query = "SELECT change, step FROM steps WHERE change IN (SELECT value FROM json_each(?))"
    found = database.rows(project, query, json.dumps(list(set(changes))))
    return {change: Step(*json.loads(step)) for change, step in found}


def prune(project: Project, before: int) -> None:
    """Keep each file's recent ones, and all versions since the save point with that `order`."""
    older = """DELETE FROM {1} WHERE n IN (SELECT n FROM (
    SELECT n, row_number() OVER (PARTITION BY {0} ORDER BY n DESC) AS place FROM {1})
    WHERE place > ?)"""
    database.execute(
        project,
        [
            (older.format("path, worktree", "versions") + " AND since < ?", (RECENT, before)),
            (older.format("path", "removed"), (RECENT,)),
        ],
    )
