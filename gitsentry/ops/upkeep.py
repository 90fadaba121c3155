"""The upkeep that hooks put off: folding the journal, then each feature's own."""

import os
import time
from collections.abc import Callable, Mapping
from contextlib import ExitStack

from gitsentry.base import clock, disk
from gitsentry.changes import maintenance as changes
from gitsentry.code import index as code_index
from gitsentry.code.settings import is_automatic
from gitsentry.config.general import EVERYTHING
from gitsentry.continuity.memorise import memorise_idle
from gitsentry.continuity.wake.counters import open_counters
from gitsentry.guard import safety
from gitsentry.memory import maintenance as memory
from gitsentry.memory.index import maintenance as index
from gitsentry.memory.new_commits import add_new_commits
from gitsentry.memory.settings import INJECT
from gitsentry.memory.team import maintenance as team
from gitsentry.ops.update import upgrade
from gitsentry.plugins.deliver import deliver
from gitsentry.plugins.run import enabled
from gitsentry.project import Project, safe_description
from gitsentry.recorder import maintenance as recorder
from gitsentry.routing.route import prepare
from gitsentry.savepoints import maintenance as savepoints

Jobs = Mapping[str, Callable[[Project], object]]
SESSION_STATE_DAYS = 30


def maintain(project: Project, jobs: Jobs) -> dict[str, str]:
    """Returns the jobs that failed, with why. They are also kept as faults."""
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
                job(project)
                project.clear_fault(f"upkeep of {name}")
            except Exception as error:
                failed[name] = safe_description(error, project)
                project.report_fault(f"upkeep of {name}", failed[name])
    return failed


def _fold(project: Project) -> None:
    project.ledger.fold()
    project.catalog.refresh()


def _drop_old_sessions(project: Project) -> None:
    horizon = time.time() - SESSION_STATE_DAYS * 86400
    for folder in os.scandir(project.path("state", "sessions", "")):
        inside = os.scandir(folder) if folder.is_dir() else ()  # Finder leaves a .DS_Store
        if all(entry.stat().st_mtime < horizon for entry in (folder, *inside)):
            disk.remove_tree(folder.path)


def _memorise(project: Project) -> None:
    if project.level >= EVERYTHING:
        memorise_idle(project, clock.iso(time.time() - recorder.QUIET))
        add_new_commits(project)


def _expire_safety_branches(project: Project) -> None:
    safety.migrate(project.repo)
    safety.expire(project)


JOBS: Jobs = {
    "journal": _fold,
    "session state": _drop_old_sessions,
    "recorder": recorder.maintain,
    "sessions as memory": _memorise,
    "memory index": index.maintain,
    "memory": memory.maintain,
    "memory team": team.maintain,
    "update check": upgrade.check_if_due,
    "skill packages": upgrade.update_skills_if_due,
}
REPOSITORY_JOBS: Jobs = {
    "changes": changes.maintain,  # before save points are thinned
    "guard": _expire_safety_branches,
    "plugins": lambda project: deliver(project) if enabled(project, "integration") else None,
    "routing": lambda project: prepare(project) if project.settings.get(INJECT) else None,
    "savepoints": savepoints.maintain,
    "wake": open_counters,
    "code map": lambda project: code_index.refresh(project) if is_automatic(project) else None,
}
