"""Working out changes and origins before their save points are thinned."""

import time

from gitsentry.changes import database, versions
from gitsentry.changes.reasons import file_reasons
from gitsentry.changes.settle import settle
from gitsentry.project import Project

KEEP = 180 * 86400  # seconds for which `changes` lists a change; claims are kept for good


def maintain(project: Project) -> None:
    if not project.store.exists:
        return
    publish(project, patient=True)
    horizon = int((time.time() - KEEP) * 1000)
    versions.prune(project, int((time.time() - 86400) * 1000))
    old = "SELECT n FROM changes WHERE until < ? AND n < (SELECT max(n) FROM changes)"
    database.execute(
        project,
        [
            (f"DELETE FROM touched WHERE change IN ({old})", (horizon,)),
            (f"DELETE FROM changes WHERE n IN ({old})", (horizon,)),
        ],
    )


def publish(project: Project, *, patient: bool = False) -> None:
    """Put in the brain who wrote the lines of new commits, and why, so that a sync carries it."""
    if not project.is_global and project.store.exists:
        settle(project, patient=patient)
        file_reasons(project)
