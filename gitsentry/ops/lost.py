"""Files that now exist only in save points."""

import os
import shlex
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from gitsentry.base.errors import SentryError
from gitsentry.project import Project
from gitsentry.savepoints import points, versions
from gitsentry.savepoints.points import SavePoint
from gitsentry.savepoints.retention import Version
from gitsentry.savepoints.workspace import workspace


class Lost(NamedTuple):
    path: str
    savepoint: str
    time: str  # of that save point
    size: int
    worktree: str
    how: str  # "deleted", "overwritten" or "worktree removed"
    command: str


def lost(project: Project, *, overwritten: bool = False, cwd: str = "") -> list[Lost]:
    """Of this worktree and of removed ones, newest first. Content that a commit had is left out.

    `overwritten` adds each version that was wiped from a file that still exists. The commands
    are for the folder `cwd`, by default the root.
    """
    if not project.store.exists:
        return []
    with workspace(project) as space:
        tree = space.capture().tree
        own, git = points.list_points(project), project.store.git
        now = SavePoint("", "9999-01-01T00:00:00.000Z", "", "", project.repo.head().commit, None)
        line = [now._replace(tree=tree, worktree=points.worktree_key(project)), *own]
        past = versions.past_versions(git, [*line, *_of_removed_worktrees(project, now)])
        here = versions.blobs_of(git, line[:1])
    root, mine = project.repo.root, line[0].worktree
    past = [version for version in past if version.blob not in here]

    def how(version: Version) -> str:
        if version.until.worktree != mine:
            return "overwritten" if version.successor else "worktree removed"
        return "overwritten" if os.path.lexists(os.path.join(root, version.path)) else "deleted"

    if not overwritten:
        last = {(v.until.worktree, v.path): v for v in past if not v.successor}
        past = [version for version in last.values() if how(version) != "overwritten"]
    found = []
    for version in sorted(versions.vanished(project, past), key=lambda v: v.path):
        point = version.holders[-1]
        path = os.path.relpath(os.path.join(root, version.path), cwd or root).replace(os.sep, "/")
        command = shlex.join(["git", "sentry", "restore", point.id, "--", path])
        about = (point.id, point.time, version.size, point.worktree, how(version), command)
        found.append(Lost(version.path, *about))
    return sorted(found, key=lambda each: each.time, reverse=True)


def _of_removed_worktrees(project: Project, now: SavePoint) -> Sequence[SavePoint]:
    """Their save points, each line ended by an empty one."""
    alive = {points.worktree_key(project), "main"}
    for root in project.repo.linked_roots():
        with suppress(SentryError):
            alive.add(points.worktree_key(Project.open(root, lenient=True)))
    found = [
        point
        for point in points.list_points(project, everywhere=True)
        if point.worktree.startswith("linked-") and point.worktree not in alive
    ]
    ends = {
        point.worktree: now._replace(worktree=point.worktree, tree=versions.EMPTY_TREE)
        for point in found
    }
    return [*ends.values(), *found]
