"""The upkeep that hooks put off: folding the journal, then each feature's own."""

import os
import shutil
import time
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial

from gitsentry.base import disk
from gitsentry.base.errors import describe
from gitsentry.features import modules_named
from gitsentry.project import Project, redact

SESSION_STATE_DAYS = 30


def maintain(project: Project) -> dict[str, str]:
    """Returns the jobs that failed, with why. They are also kept as faults."""
    jobs: dict[str, Callable[[], object]] = {
        "journal": partial(_fold, project),
        "session state": partial(_drop_old_sessions, project),
    }
    for module in modules_named("maintenance"):
        jobs[" ".join(module.__name__.split(".")[1:-1])] = partial(module.maintain, project)
    failed = {}
    with ExitStack() as held:
        try:
            # One runs and one waits, to catch what arrives meanwhile; more have nothing to add.
            with disk.locked(project.path("maintain-next.lock"), timeout=0):
                held.enter_context(disk.locked(project.path("maintain.lock"), timeout=3600))
        except disk.Busy:
            return {}
        for name, job in jobs.items():
            try:
                job()
                project.clear_fault(f"upkeep of {name}")
            except Exception as error:
                failed[name] = redact(describe(error))
                project.report_fault(f"upkeep of {name}", failed[name])
    return failed


def _fold(project: Project) -> None:
    project.ledger.fold()
    project.catalog.refresh()


def _drop_old_sessions(project: Project) -> None:
    horizon = time.time() - SESSION_STATE_DAYS * 86400
    for folder in os.scandir(project.path("state", "sessions", "")):
        if all(entry.stat().st_mtime < horizon for entry in (folder, *os.scandir(folder))):
            shutil.rmtree(folder, ignore_errors=True)
