"""Working out changes and origins before their save points are thinned."""

import time

from gitsentry.base.errors import SentryError
from gitsentry.changes import database, versions
from gitsentry.changes.reasons import file_reasons
from gitsentry.changes.settle import settle
from gitsentry.project import Project

_FAULT = "upkeep of changes"
KEEP = 180 * 86400  # seconds for which `changes` lists a change; claims are kept for good


def maintain(project: Project) -> None:
    if not project.store.exists:
        return
    settle(project, patient=True)
    file_reasons(project)
    horizon = int((time.time() - KEEP) * 1000)
    versions.prune(project, int((time.time() - 86400) * 1000))
    old = "SELECT n FROM changes WHERE until < ? AND n < (SELECT max(n) FROM changes)"
    database.execute(
        project,
        [
            (f"DELETE FROM touched WHERE change IN ({old})", (horizon,)),
            (f"DELETE FROM changes WHERE n IN ({old})", (horizon,)),
            ("DELETE FROM unheld WHERE began < ?", (horizon,)),
        ],
    )


def publish(project: Project) -> None:
    """Put in the brain who wrote the lines of new commits, and why, so that a sync carries it.

    A failure is kept as a fault, and does not stop the caller.
    """
    if project.is_global or not project.store.exists:
        return
    try:
        settle(project)
        file_reasons(project)
        project.clear_fault(_FAULT)
    except SentryError as error:
        project.report_fault(_FAULT, str(error))
