"""The detached sync that an agent session starts. Its failures are kept as faults."""

import os
import threading
from contextlib import ExitStack, suppress

from gitsentry.base import disk
from gitsentry.ops.sync import sync
from gitsentry.project import Project
from gitsentry.sync import address
from gitsentry.sync.exchange import WAIT_SECONDS

DEADLINE_SECONDS = 1800


def sync_unattended(project: Project) -> None:
    """The project's brain, then the user-wide one, each if it has a URL."""
    for brain in (project, Project.user_wide(lenient=True)):
        if address.configured(brain):
            with suppress(Exception):  # `sync` has reported it
                _in_turn(brain)
            if brain is not project:
                _show_in(project, brain.faults().get("sync"))


def _in_turn(project: Project) -> None:
    """One sync runs and one waits, which will send whatever a third was started for."""
    with ExitStack() as turn:
        with disk.locked(project.path("sync-queue.lock"), timeout=0):
            turn.enter_context(disk.locked(project.path("sync-turn.lock"), WAIT_SECONDS))
        watchdog = threading.Timer(DEADLINE_SECONDS, _give_up, [project])
        watchdog.start()
        turn.callback(watchdog.cancel)
        sync(project)


def _give_up(project: Project) -> None:
    """A connection that hangs must not hold the lock for good."""
    try:
        project.report_fault("sync", "the background sync hung. Run `git sentry sync`.")
    finally:
        os._exit(2)


def _show_in(project: Project, fault: dict[str, str] | None) -> None:
    """`wake` reads only the project's faults."""
    if fault:
        project.report_fault("global sync", fault["message"])
    else:
        project.clear_fault("global sync")
