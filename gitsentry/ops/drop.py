"""Deleting save points on request."""

import os
from collections.abc import Sequence

from gitsentry.base import disk
from gitsentry.base.text import plural
from gitsentry.brain.record import Record
from gitsentry.changes.maintenance import publish
from gitsentry.project import Project
from gitsentry.savepoints import points
from gitsentry.savepoints.workspace import mend


def drop(project: Project, ids: Sequence[str] | None) -> list[str]:
    """These, or with None all of every worktree, and the files that only they held."""
    mend(project)
    publish(project)  # who wrote which line is worked out from them
    with project.store.lock():
        if ids is None:
            doomed = points.list_points(project, everywhere=True)
        else:
            doomed = list({points.find(project, id) for id in ids})
        # The caches go first: they count on the newest save point's objects.
        for worktree in {point.worktree for point in doomed}:
            disk.remove_tree(os.path.join(project.home, "worktrees", worktree))
        points.delete(project, doomed)
        if ids is None:
            disk.remove_tree(os.path.join(project.home, "history"))
    dropped = sorted(point.id for point in doomed)
    text = f"Dropped {plural(len(dropped), 'save point')}"
    project.ledger.append(Record("drop", text, data={"ids": dropped[:1000]}), clean=True)
    project.store.collect()
    return dropped
