"""Making the save points whole again, from every other copy, and naming what no copy has."""

import os
from collections.abc import Callable
from contextlib import suppress
from glob import escape, glob
from typing import Any

from gitsentry.base import disk
from gitsentry.base.errors import SentryError
from gitsentry.base.state import State
from gitsentry.base.text import some
from gitsentry.brain import refs
from gitsentry.brain.refs import ID_LENGTH, PINS, REFS
from gitsentry.brain.store import HISTORY_TIPS
from gitsentry.git.loose import object_id, write_object
from gitsentry.git.process import nul_split
from gitsentry.project import Project
from gitsentry.savepoints import integrity, points, trim
from gitsentry.savepoints.history import History
from gitsentry.savepoints.holes import Hole, Holes
from gitsentry.savepoints.points import SavePoint
from gitsentry.savepoints.staged import objects_of

LOSS = "damaged save points"


def mend(project: Project, recapture: Callable[[], dict[str, Any]], thorough: bool) -> None:
    """Hold the store's lock. `recapture` stores the working tree anew, and returns its details.

    Only `thorough` reads the files, and walks the histories, that show no sign of change.
    """
    store = project.store
    if thorough:
        store.sweep(integrity.files(project))
    known = refs.listed(store.git)
    if not integrity.is_whole(store.git, list(known.values())):
        _from_caches(project, known)
        _from_copies(project)
        _forget_caches(project)
        with suppress(SentryError):
            points.write_details(project, recapture())
        _from_neighbours(project)
        _report(project, _cut_out(project))
    _mend_histories(project, thorough)
    disk.remove(store.check_due)


def _holes(project: Project) -> dict[str, list[Hole]]:
    holes = Holes(project)
    found = {ref: holes.of(oid) for ref, oid in refs.listed(project.store.git).items()}
    return {ref: lacking for ref, lacking in found.items() if lacking}


def _caches(project: Project, pattern: str) -> list[str]:
    return glob(os.path.join(escape(project.home), "worktrees", "*", pattern))


def _from_caches(project: Project, named: dict[str, str]) -> None:
    """Each worktree's private index and marker describe its newest save point."""
    git = project.store.git
    for index in _caches(project, "index-*"):
        # Git trusts the trees that an index names, so they are built from its entries alone.
        with suppress(SentryError):
            listed = git.using(GIT_INDEX_FILE=index).run("ls-files", "-sz")
            fresh = git.using(GIT_INDEX_FILE=os.path.join(os.path.dirname(index), "index-mended"))
            fresh.run("read-tree", "--empty")
            fresh.run("update-index", "-z", "--index-info", input=listed)
            fresh.run("write-tree", "--missing-ok")
    for marker in _caches(project, "latest.json"):
        if known := State(marker).read().get("point"):
            point = SavePoint.from_json(known)
            if point.ref in named and not integrity.present(git, [named[point.ref]]):
                points.write_point(project, point)


def _from_copies(project: Project) -> None:
    """From the project's objects and the files of each worktree. A tree may show more holes."""
    theirs = History(project.home, project.repo, "").reading()
    listing = nul_split(project.repo.run("worktree", "list", "--porcelain", "-z"))
    roots = [row.removeprefix("worktree ") for row in listing if row.startswith("worktree ")]
    tried: set[Hole] = set()
    while holes := {hole for found in _holes(project).values() for hole in found} - tried:
        tried |= holes
        kinds = integrity.present(theirs, [hole.oid for hole in holes])
        with suppress(SentryError):
            for (oid, kind), content in zip(kinds.items(), theirs.objects(kinds), strict=True):
                if object_id(kind, content) == oid:
                    write_object(project.store.objects, kind, content)
        for hole in holes:
            for path in (os.path.join(root, hole.path) for root in roots if hole.oid not in kinds):
                with suppress(OSError):
                    content = disk.read_bytes(path) if os.path.isfile(path) else b""
                    if object_id("blob", content) == hole.oid:
                        write_object(project.store.objects, "blob", content)


def _from_neighbours(project: Project) -> None:
    """Format 1 could lose the tree that was another save point's without its ignored files."""
    store = trim.open_store(project)
    broken = _holes(project)
    if any(hole.part == "files" for found in broken.values() for hole in found):
        for point in _readable(project, broken).values():
            if point.included and point.ref not in broken:
                trim.without(store, point.tree, point.included)


def _readable(project: Project, broken: dict[str, list[Hole]]) -> dict[str, SavePoint]:
    """By ref, oldest first. The refs that lead nowhere go, since git cannot list past them."""
    dead = [ref for ref, found in broken.items() if found[0].part == "commit"]
    dead = [ref for ref in dead if points.has_ref(project, ref)]
    refs.delete(project.store.git, dead)
    _report(project, [_lost(ref, broken[ref]) for ref in dead])
    return {point.ref: point for point in reversed(points.list_points(project, everywhere=True))}


def _cut_out(project: Project) -> list[str]:
    """Leave each save point with what it still has. Returns the losses."""
    broken = _holes(project)
    readable, store = _readable(project, broken), trim.open_store(project)
    broken = {ref: found for ref, found in broken.items() if ref in readable}
    bare = {ref for ref, found in broken.items() if any(h.part == "details" for h in found)}
    for ref, found in broken.items():
        point, paths = readable[ref], [hole.path for hole in found if hole.part == "files"]
        if "" in paths:
            points.delete(project, [point])
            continue
        if ref in bare:
            others = [p for p in readable.values() if p.ref not in bare]
            point = point._replace(details=_plain_details(project, others))
        trim.trim(project, store, point, paths)
    _forget_caches(project)
    return [_lost(ref, found) for ref, found in broken.items()]


def _plain_details(project: Project, others: list[SavePoint]) -> str:
    """No staged state, owner-only files, and as ignored whatever any save point had as ignored."""
    known = points.all_details(project, others)
    ignored = sorted({path for details in known for path in details.get("ignored", ())})
    details = {"umask": 0o077, "modes": {}, "repos": {}, "ignored": ignored}
    return points.write_details(project, details)


def _forget_caches(project: Project) -> None:
    for path in (*_caches(project, "notes.json"), *_caches(project, "index-*")):
        disk.remove(path)
    for path in _caches(project, "latest.json"):
        known = State(path).read()
        State(path).write(
            {k: v for k, v in known.items() if k not in ("point", "state", "details")}
        )


def _mend_histories(project: Project, thorough: bool) -> None:
    """Take the project's objects again where ours are gone."""
    for prefix, kept in integrity.kept_histories(project).items():
        tips = os.path.join(kept.history.objects, HISTORY_TIPS)
        if (os.path.exists(tips) and not thorough) or not kept.missing():
            continue
        disk.remove(tips)  # so that all of the project's objects are linked again
        gone = kept.missing(kept.history.reading())
        kept.history.keep(oid for oid in kept.needed if oid not in gone)
        _forget_caches(project)
        if gone:
            place = f" of {prefix}" if prefix else ""
            _report(project, [f"commits or staged content{place} ({some(gone, 2)})"])
            _let_go(project, prefix, set(gone))


def _let_go(project: Project, prefix: str, gone: set[str]) -> None:
    """Save points that rest on lost objects keep their files, and drop that repository's state."""
    store = trim.open_store(project)
    for point in points.list_points(project, everywhere=True):
        details = points.details_of(project, point)
        rests = prefix in details["repos"] and gone & set(objects_of(details["repos"][prefix]))
        if rests:
            del details["repos"][prefix]
        if rests or gone & set(point.kept):
            kept = tuple(oid for oid in point.kept if oid not in gone)
            left = point._replace(details=points.write_details(project, details), kept=kept)
            trim.trim(project, store, left, ())


def _lost(ref: str, holes: list[Hole]) -> str:
    if ref.startswith(PINS):
        return f"the name of {ref[-ID_LENGTH:]}"
    if ref.startswith(REFS) and holes[0].part == "commit":
        return f"save point {ref[-ID_LENGTH:]}"
    return f"{some([hole.what for hole in holes])} (in {ref[-ID_LENGTH:]})"


def _report(project: Project, losses: list[str]) -> None:
    """Added to the losses that are still shown. The whole list goes into a file."""
    if not losses:
        return
    state = project.state("damage")
    earlier = state.read().get("lost", []) if LOSS in project.faults() else []
    state.write({"lost": (every := list(dict.fromkeys([*losses, *earlier])))})
    project.report_fault(LOSS, f"The store was damaged, and no copy was found of: {some(every)}.")
