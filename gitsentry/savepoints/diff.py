"""Comparing a save point with another, or with the present."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from gitsentry.base.errors import SentryError
from gitsentry.base.patterns import is_pattern
from gitsentry.git.process import nul_split
from gitsentry.project import Project
from gitsentry.savepoints import points, received
from gitsentry.savepoints.coverage import Coverage, coverage_of, is_log
from gitsentry.savepoints.plan import selector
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
    ignored: bool = False  # git ignored it, and it was not asked for by name: show no content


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
    """The files that differ. With no `new`, from the present. Ignored logs count only if named."""
    command = ("diff-tree", "-r", "-z", "--find-renames" if renames else "--no-renames")
    globs = [*filter(is_pattern, paths)]
    with _compared(project, old, new) as (old_tree, new_tree, after):
        limits = [] if globs else [path or "." for path in paths]
        listing = project.store.git.run(*command, old_tree, new_tree, "--", *limits)
    before, wanted = coverage_of(project, old), selector(paths if globs else (), globs)
    fields, found = iter(nul_split(listing)), []
    for header in fields:
        old_mode, new_mode, old_id, new_id, status = header[1:].split()
        was = next(fields) if status[0] == "R" else ""
        path = next(fields)
        blobs = ("" if status == "A" else old_id, "" if status == "D" else new_id)
        ignored = path not in paths and (before.is_ignored(was or path) or after.is_ignored(path))
        # A side that holds no ignored files cannot say whether this one came or went.
        unknown = not {"A": before.has_ignored, "D": after.has_ignored}.get(status, True)
        if wanted(path) and not (ignored and (unknown or is_log(path))):
            word = _STATUS.get(status[0], "modified")
            found.append(Entry(word, path, was, (old_mode, new_mode), blobs, ignored))
    return found


@contextmanager
def _compared(
    project: Project, old: SavePoint, new: SavePoint | None
) -> Iterator[tuple[str, str, Coverage]]:
    """The two trees, and what the newer covers. Received work is laid over the other side."""
    if new and received.is_received(old) == received.is_received(new):
        yield old.tree, new.tree, coverage_of(project, new)
        return
    with workspace(project) as space:
        if new and received.is_received(new):
            yield old.tree, received.laid_over(space, new, old.tree), coverage_of(project, old)
            return
        if new:
            tree, coverage = new.tree, coverage_of(project, new)
        else:
            now = space.capture()
            tree, coverage = now.tree, now.coverage
        start = received.laid_over(space, old, tree) if received.is_received(old) else old.tree
        yield start, tree, coverage
