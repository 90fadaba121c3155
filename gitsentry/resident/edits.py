"""Saving what a person changes in one working tree, while no tool call is writing to it."""

import os
import time

from gitsentry.base.watcher import Unwatchable
from gitsentry.changes.calls import is_writing
from gitsentry.project import Project
from gitsentry.savepoints import points, workspace
from gitsentry.savepoints.checkpoint import record
from gitsentry.savepoints.coverage import covers
from gitsentry.savepoints.watched import StoreWatch, TreeWatch

# Seconds.
_SETTLE = 0.5  # from a change to its save point, so that one save of several files is one step
_APART = 2  # between save points
_APART_IGNORED = 30  # the same when only ignored files changed, as a server's database does
_POLL = 5  # between looks at a tree that cannot be watched, and at a call that is under way
_SHARE = 20  # looking takes at most one part in this many of the time


class Edits:
    def __init__(self, project: Project, store: StoreWatch | None) -> None:
        self.root = project.repo.root
        self.due: float | None = time.monotonic()
        self._saved = self._not_before = 0.0
        self._watch: TreeWatch | None = None
        self._fault = "the store cannot be watched"
        try:
            if store:
                self._watch = workspace.watches[self.root] = TreeWatch(project, store)
        except Unwatchable as error:
            self._fault = str(error)

    @property
    def fault(self) -> str:
        """Why the tree is not watched; empty if it is."""
        return self._watch.fault if self._watch else self._fault

    def fileno(self) -> int:
        """Worth waiting for while nothing is `due`."""
        assert self._watch
        return self._watch.fileno()

    def close(self) -> None:
        if self._watch:
            del workspace.watches[self.root]
            self._watch.close()

    def look_soon(self) -> None:
        self.due = max(time.monotonic() + _SETTLE, self._not_before)

    def save(self, project: Project) -> bool:
        """Returns whether a person seems to be at work."""
        began = time.monotonic()
        self.due = began + _POLL  # also after an error
        if is_writing(project):
            return False
        paths = self._worth_saving()
        coverage = self._watch and self._watch.coverage
        only_ignored = bool(paths and coverage and all(map(coverage.is_ignored, paths)))
        if paths == [] or (only_ignored and began < self._saved + _APART_IGNORED):
            self.due = began + _APART if paths else None
            return False
        before = points.latest(project)
        with workspace.workspace(project) as space:
            snapshot = space.capture(trusting=True)
            if is_writing(project):  # a hook in a process of its own has just let one begin
                return False
            point = record(space, snapshot, points.SavePoint("", "", "", "watch", None, None)).point
        self._saved = now = time.monotonic()
        rest = (now - began) * _SHARE
        self._not_before = now + min(max(_APART, rest), _APART_IGNORED) * (point != before)
        self.due = now + max(_POLL, rest) if self.fault else max(self._not_before, now + _SETTLE)
        return point != before and not only_ignored

    def _worth_saving(self) -> list[str] | None:
        """Not logs, nor what no save point would hold. None if every file has to be looked at."""
        if not self._watch or (paths := self._watch.unsaved()) is None:
            return None
        coverage = self._watch.coverage
        assert coverage
        return [
            path
            for path in paths
            if not (coverage.is_noise(path) or covers(coverage.rebuildable, path))
            if not (covers(coverage.left_out, path) and os.path.lexists(f"{self.root}/{path}"))
        ]
