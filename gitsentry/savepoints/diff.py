"""Comparing a save point with another, or with the present."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from gitsentry.errors import SentryError
from gitsentry.git.process import nul_split
from gitsentry.project import Project
from gitsentry.savepoints import points
from gitsentry.savepoints.points import SavePoint
from gitsentry.savepoints.workspace import workspace

_STATUS = {"A": "added", "D": "deleted", "R": "renamed"}


class Change(NamedTuple):
    status: str  # added, deleted or modified
    path: str


class Entry(NamedTuple):
    status: str  # added, deleted, modified or renamed
    path: str
    was: str  # its name before a rename
    modes: tuple[str, str]
    blobs: tuple[str, str]  # empty for a side that does not exist


def changes(
    project: Project, old_id: str | None, new_id: str | None = None, paths: Sequence[str] = ()
) -> list[Change]:
    """With no `new_id`, up to the present. With no `old_id`, since the newest save point."""
    found = entries(project, *sides(project, old_id, new_id), paths)
    return [Change(entry.status, entry.path) for entry in found]


def sides(
    project: Project, old_id: str | None, new_id: str | None
) -> tuple[SavePoint, SavePoint | None]:
    old = points.find(project, old_id) if old_id else points.latest(project)
    if old is None:
        raise SentryError("there is no save point yet", "Take one with `git sentry checkpoint`.")
    return old, points.find(project, new_id) if new_id else None


def entries(
    project: Project,
    old: SavePoint,
    new: SavePoint | None,
    paths: Sequence[str] = (),
    *,
    renames: bool = False,
) -> list[Entry]:
    """The files that differ. With no `new`, from the present."""
    command = ("diff-tree", "-r", "-z", "--find-renames" if renames else "--no-renames", old.tree)
    with _tree(project, old, new) as tree:
        listing = project.store.git.run(*command, tree, "--", *(path or "." for path in paths))
    fields, found = iter(nul_split(listing)), []
    for header in fields:
        old_mode, new_mode, old_id, new_id, status = header[1:].split()
        was = next(fields) if status[0] == "R" else ""
        blobs = (old_id * (status != "A"), new_id * (status != "D"))
        word = _STATUS.get(status[0], "modified")
        found.append(Entry(word, next(fields), was, (old_mode, new_mode), blobs))
    return found


@contextmanager
def _tree(project: Project, old: SavePoint, new: SavePoint | None) -> Iterator[str]:
    if new:
        yield new.tree
        return
    with workspace(project) as space:
        yield space.including(space.capture(), old.included).tree
