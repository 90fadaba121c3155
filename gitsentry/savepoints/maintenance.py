"""Thinning save points, and keeping the store small."""

import os
import time

from gitsentry.base import clock, disk
from gitsentry.base.state import file_name
from gitsentry.git.process import GitError
from gitsentry.project import Project
from gitsentry.savepoints import points, repair, retention, room, versions
from gitsentry.savepoints.integrity import kept_histories, needed_objects
from gitsentry.savepoints.settings import KEEP_ALL, KEEP_DAILY
from gitsentry.savepoints.workspace import mend

_LOSS_SHOWN_FOR = 7 * retention.DAY


def maintain(project: Project) -> None:
    if project.is_global or not project.store.exists:
        return
    mend(project)
    try:
        _tidy(project)
    except GitError:  # a failing disk changes a file without changing its time
        mend(project, thorough=True)
        _tidy(project)
    mend(project)  # a repack makes it due, and no hook should pay for that
    _compact_histories(project)
    for source, fault in project.faults().items():
        is_old = time.time() - clock.epoch(fault["time"]) > _LOSS_SHOWN_FOR
        if source in (room.LOSS, repair.LOSS) and is_old:
            project.clear_fault(source)


def _tidy(project: Project) -> None:
    everything = points.list_points(project, everywhere=True)
    now = time.time()
    policy = (everything, now, project.settings.get(KEEP_ALL), project.settings.get(KEEP_DAILY))
    if gone := retention.expired(*policy):
        vanished = versions.vanished(project, versions.past_versions(project.store.git, everything))
        gone = retention.expired(*policy, retention.last_copies(vanished, everything, now))
    if gone:
        with project.store.lock():
            points.delete(project, gone)
        project.store.collect()
    else:
        project.store.pack()
    room.make_room(project)


def _compact_histories(project: Project) -> None:
    with project.store.lock():
        named = tuple(f"nested-{file_name(prefix)}-" for prefix in needed_objects(project))
        for folder in project.store.histories():
            if not os.path.basename(folder).startswith(("top-", *named)):
                disk.remove_tree(folder)
    for prefix, kept in kept_histories(project).items():
        if kept.history.is_untidy():
            with project.store.lock():
                kept.history.compact(kept_histories(project)[prefix].needed)
