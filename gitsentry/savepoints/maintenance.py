"""Thinning save points, and keeping the store small."""

import os
import time
from collections import defaultdict
from contextlib import suppress

from gitsentry.errors import SentryError
from gitsentry.git.repo import Repo
from gitsentry.project import Project
from gitsentry.savepoints import points, retention, staged
from gitsentry.savepoints.history import History
from gitsentry.savepoints.points import SavePoint
from gitsentry.savepoints.settings import KEEP_ALL, KEEP_DAILY, MAX_DISK

_ALWAYS_WHEN_FULL = 3


def maintain(project: Project) -> None:
    if project.is_global or not project.store.exists:
        return
    get = project.settings.get
    with project.store.lock():
        everything = points.list_points(project, everywhere=True)
        gone = retention.expired(everything, time.time(), get(KEEP_ALL), get(KEEP_DAILY))
        points.delete(project, gone)
    project.store.pack()
    while over := _over_budget(project, get(MAX_DISK)):
        with project.store.lock():
            points.delete(project, over)
        gone += over
    if gone:
        project.store.collect()
    _compact_histories(project)


def _over_budget(project: Project, budget: int) -> list[SavePoint]:
    """The next few to drop, routine ones first, while the expendable ones take too much disk."""
    if project.store.size() <= budget:
        return []
    everything = points.list_points(project, everywhere=True)
    spare = retention.expendable(everything, _ALWAYS_WHEN_FULL)
    staying = {point.tree for point in everything} - {point.tree for point in spare}
    revisions = "".join(f"{p.commit}\n" for p in spare) + "".join(f"^{t}\n" for t in staying)
    count = ("rev-list", "--objects", "--disk-usage", "--stdin")
    if not spare or int(project.store.git.run(*count, input=revisions.encode())) <= budget:
        return []
    return sorted(spare, key=lambda point: (point.risky, point.order))[: len(spare) // 4 + 1]


def _compact_histories(project: Project) -> None:
    for prefix in _needed(project):
        with suppress(SentryError):  # a nested repository that is gone keeps all it had
            repo = Repo.discover(os.path.join(project.repo.root, prefix))
            history = History(project.home, repo, prefix)
            if repo.relative(os.path.join(project.repo.root, prefix)) == "" and history.is_untidy():
                with project.store.lock():
                    history.compact(_needed(project)[prefix][repo.object_format])


def _needed(project: Project) -> dict[str, dict[str, list[str]]]:
    """For each repository and hash format, the objects that save points rest on, newest first."""
    everything = points.list_points(project, everywhere=True)
    found: dict[str, dict[str, dict[str, None]]] = defaultdict(lambda: defaultdict(dict))
    for details in points.all_details(project, everything):
        for prefix, state in details["repos"].items():
            found[prefix][state["format"]] |= dict.fromkeys(staged.objects_of(state))
    kept = (oid for point in everything for oid in point.kept)
    found[""][project.repo.object_format] |= dict.fromkeys(kept)
    return {
        prefix: defaultdict(list, {name: list(oids) for name, oids in formats.items()})
        for prefix, formats in found.items()
    }
