"""Keeping older save points within their disk budget, at the least loss."""

import time
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise

from gitsentry.base import clock
from gitsentry.base.text import some
from gitsentry.project import Project
from gitsentry.savepoints import points, retention, trim, versions
from gitsentry.savepoints.coverage import is_log
from gitsentry.savepoints.points import SavePoint
from gitsentry.savepoints.retention import DAY, Version
from gitsentry.savepoints.settings import MAX_DISK

WARNING = "disk for save points"
LOSS = "last copies"
_ALWAYS_WHEN_FULL = 3
_NOTICE = DAY


def make_room(project: Project) -> None:
    """Superseded versions of large files go first, then routine save points, then last copies."""
    while _free_some(project, project.settings.get(MAX_DISK)):
        project.store.collect()


def _free_some(project: Project, budget: int) -> bool:
    git = project.store.git
    everything = points.list_points(project, everywhere=True)
    spare = retention.expendable(everything, _ALWAYS_WHEN_FULL)
    if project.store.size() <= budget or (excess := _own(project, spare, everything) - budget) <= 0:
        project.state("full").write({})
        project.clear_fault(WARNING)
        return False
    staying = versions.blobs_of(git, set(everything) - set(spare))
    past = [v for v in versions.past_versions(git, everything) if v.blob not in staying]
    owed = retention.last_copies(versions.vanished(project, past), everything, time.time())
    owed = [version for version in owed if not is_log(version.path)]
    precious = {version.blob for version in owed if not retention.is_superseded(version)}

    if large := retention.by_what_they_free(v for v in past if v.blob not in precious):
        _take_out(project, everything, past, _enough(project, large, excess))
        return True
    needed = {version.holders[-1].id for version in owed}
    routine = [point for point in spare if point.id not in needed]
    if routine and _own(project, routine, everything) >= min(excess, budget / 2):
        routine.sort(key=lambda point: (point.risky, point.order))
        with project.store.lock():
            points.delete(project, routine[: len(routine) // 4 + 1])
        return True
    doomed = _enough(project, sorted(owed, key=lambda version: -version.size), excess)
    if due := _announced(project, doomed):
        _take_out(project, everything, past, due)
        project.report_fault(LOSS, f"Over savepoints.max_disk, last copies went: {_names(due)}.")
    return bool(due)


def _own(project: Project, chosen: Sequence[SavePoint], everything: Sequence[SavePoint]) -> int:
    """The bytes that dropping these would free."""
    others = set(everything) - set(chosen)
    revisions = [point.commit for point in chosen]
    revisions += {f"^{name}" for p in others for name in (p.tree, f"{p.details}^{{tree}}")}
    count = ("rev-list", "--objects", "--disk-usage", "--stdin")
    listing = "".join(f"{revision}\n" for revision in revisions).encode()
    return int(project.store.git.run(*count, input=listing))


def _enough(project: Project, ranked: Sequence[Version], excess: int) -> list[Version]:
    """The first few, which together take `excess` bytes of disk."""
    room = versions.sizes(project.store.git, {v.blob for v in ranked}, "objectsize:disk")
    chosen = []
    for version in ranked:
        if excess > 0:
            chosen.append(version)
            excess -= room.pop(version.blob, 0)
    return chosen


def _announced(project: Project, doomed: Sequence[Version]) -> list[Version]:
    """Warn of these. Returns those whose warning has stood long enough."""
    state, now = project.state("full"), time.time()
    told = state.read()
    state.write(when := {version.blob: told.get(version.blob, now) for version in doomed})
    if doomed:
        first = clock.iso(min(when.values()) + _NOTICE)[:10]
        project.report_fault(
            WARNING,
            f"Save points are over savepoints.max_disk. From {first} on, "
            f"the last copies of {_names(doomed)} go. Raise that setting, or bring them back: "
            "`git sentry lost --all`.",
        )
    return [version for version in doomed if now - when[version.blob] >= _NOTICE]


def _take_out(
    project: Project,
    everything: Sequence[SavePoint],
    past: Sequence[Version],
    chosen: Sequence[Version],
) -> None:
    """Remove this content from each save point. One that then adds nothing to the next goes."""
    blobs = {version.blob for version in chosen}
    paths: dict[SavePoint, set[str]] = defaultdict(set)
    for version in past:
        for point in version.holders if version.blob in blobs else ():
            paths[point].add(version.path)
    lines = pairwise(sorted(everything, key=lambda point: (point.worktree, point.order)))
    store = trim.open_store(project)
    idle = []
    for point, after in lines:
        if point not in paths:
            continue
        with project.store.lock():  # for each, so that no hook waits long
            if not points.has_ref(project, point.ref):
                continue
            trees = {trim.without(store, each.tree, paths[point]) for each in (point, after)}
            if len(trees) == 1 and point.details == after.details and not point.kept:
                idle.append(point)
            else:
                trim.trim(project, store, point, paths[point])
    with project.store.lock():
        points.delete(project, idle)


def _names(doomed: Iterable[Version]) -> str:
    return some(list(dict.fromkeys(version.path for version in doomed)))
