"""Comparing a save point with another, or with the present."""

from collections.abc import Sequence
from typing import NamedTuple

from gitsentry.errors import SentryError
from gitsentry.git.process import nul_split
from gitsentry.project import Project
from gitsentry.savepoints import points
from gitsentry.savepoints.workspace import workspace

_STATUS = {"A": "added", "D": "deleted", "M": "modified", "T": "modified"}


class Change(NamedTuple):
    status: str  # added, deleted or modified
    path: str


def changes(
    project: Project, old_id: str | None, new_id: str | None = None, paths: Sequence[str] = ()
) -> list[Change]:
    """With no `new_id`, up to the present. With no `old_id`, since the newest save point."""
    fields = nul_split(_compare(project, old_id, new_id, paths, "-z", "--name-status"))
    pairs = zip(fields[::2], fields[1::2], strict=True)
    return [Change(_STATUS[letter], path) for letter, path in pairs]


def patch(
    project: Project, old_id: str | None, new_id: str | None = None, paths: Sequence[str] = ()
) -> str:
    """A patch to read. Save points hold untracked files, so secrets in it are redacted."""
    output = _compare(project, old_id, new_id, paths, "--patch", "--find-renames")
    return project.redact(output.decode(errors="backslashreplace"))


def _compare(
    project: Project, old_id: str | None, new_id: str | None, paths: Sequence[str], *options: str
) -> bytes:
    old = points.find(project, old_id) if old_id else points.latest(project)
    if old is None:
        raise SentryError("there is no save point yet", "Take one with `git sentry checkpoint`.")
    git = project.store.git
    command = ("-c", "core.quotePath=false", "diff-tree", "-r", *options, old.tree)
    limits = ("--", *(path or "." for path in paths))
    if new_id:
        return git.run(*command, points.find(project, new_id).tree, *limits)
    with workspace(project) as space:
        return git.run(*command, space.including(space.capture(), old.included).tree, *limits)
