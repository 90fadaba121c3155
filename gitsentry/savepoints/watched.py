"""A working tree and a store that a resident process watches, so a capture costs what changed.

What is known here lives in memory alone. The private index stays as the last survey left it, so
another process, or this one after any doubt, finds every change since by looking.

inotify reports no write through a hard link outside the tree or an open memory map. So every file
is still looked at before a destructive command, a rebase or a restore, and at the end of a turn.
"""

import os
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

from gitsentry.base import disk
from gitsentry.base.watcher import Changes, Unwatchable, Watcher
from gitsentry.git.process import GitError, nul_split
from gitsentry.git.repo import Repo, ignored_by
from gitsentry.project import Project
from gitsentry.savepoints.amend import amend
from gitsentry.savepoints.coverage import Coverage, covers
from gitsentry.savepoints.points import has_ref, worktree_key
from gitsentry.savepoints.rebuildable import is_output_folder
from gitsentry.savepoints.survey import list_forced
from gitsentry.savepoints.workspace import Snapshot, Workspace

_UNSURVEYED = 200  # new folders that are watched before a survey has said whether they matter
_MOST_FILES = 5000
_CAPTURE = "capture"


class StoreWatch:
    """Tells whether anyone else has touched the objects and refs, without looking at each."""

    def __init__(self, home: str) -> None:
        self.visits = 0  # by others
        self._watcher = Watcher(home)
        self._blind = False

    def untouched(self) -> bool:
        files, complete = self._watcher.take()
        if self._blind or not complete or any("/" in path for path in files):
            self.visits += 1
            return False
        return True

    def leave(self) -> None:
        self._watcher.peek()
        try:
            self._watcher.extend(lambda folder: not folder.startswith(("store.git", "history")))
        except Unwatchable:
            self._blind = True
        self._watcher.take()


class Baseline(NamedTuple):
    snapshot: Snapshot
    repos: dict[str, Repo]
    settings: list[Any]
    notes: dict[str, Any]  # what the survey learned of the rules, the index and each repository
    ref: str = ""


class TreeWatch:
    def __init__(self, project: Project, store: StoreWatch) -> None:
        self.repo = project.repo
        self.store = store
        self.baseline: Baseline | None = None
        self.coverage: Coverage | None = None  # at the last survey
        self.fault = ""  # why nothing is watched any more
        self._watcher = Watcher(
            self.repo.root, project.path("worktrees", worktree_key(project), "cookie")
        )
        self._whole = False  # every folder that matters has been watched since the last survey
        self._ignored: set[str] = set()  # folders in which git ignores everything
        self._unread: dict[str, set[str]] = {}  # by reader

    def open(self, project: Project) -> Workspace:
        self.repo = project.repo
        return _WatchedWorkspace(project, self)

    def fileno(self) -> int:
        return self._watcher.fileno()

    def close(self) -> None:
        self._watcher.close()

    def changed(self, reader: str) -> set[str] | None:
        """The files that changed since this reader last asked. None if that is not known."""
        self._catch_up()
        found = self._unread.pop(reader, None)
        if self._whole:
            self._unread[reader] = set()
        return found

    def before_survey(self) -> None:
        if self.fault:
            return
        self._catch_up()
        if self.coverage:  # the first survey tells which folders to leave alone
            passed_over = _passed_over(self.coverage)
            self._extend(
                lambda folder: (
                    covers(passed_over, folder) or is_output_folder(self.repo.root, folder)
                ),
                _UNSURVEYED,
            )
        if not self.fault:
            self._unread[_CAPTURE] = set()

    def after_survey(self, coverage: Coverage) -> None:
        """A folder that was not watched during the survey may have changed behind it."""
        self.coverage = coverage
        if self.fault:
            return
        passed_over = _passed_over(coverage)
        unheld = [name for name in passed_over if name.endswith("/")]
        probes = {f"{name}any name": name for name in unheld if name not in self._ignored}
        try:
            found = ignored_by(self.repo, list(probes), "--no-index")
        except GitError:  # one of them has just become a link
            self._doubt()
            return
        self._ignored = self._ignored.intersection(unheld) | {probes[probe] for probe in found}
        skipped = self._ignored | coverage.worktrees
        if self._extend(lambda folder: covers(skipped, folder)):
            self._doubt()
        self._whole = _CAPTURE in self._unread

    def unsaved(self) -> set[str] | None:
        """The files that changed since the last capture. None if that is not known."""
        self._catch_up()
        return self._unread.get(_CAPTURE) if self.baseline else None

    def _catch_up(self) -> None:
        if not self.fault:
            self._share(self._watcher.take())

    def _extend(self, skip: Callable[[str], bool], *most: int) -> bool:
        try:
            return self._watcher.extend(lambda f: os.path.basename(f) == ".git" or skip(f), *most)
        except Unwatchable as error:
            self.fault = str(error)
            self._watcher.close()
            self._doubt()
            return False

    def _share(self, changes: Changes) -> None:
        if any(os.path.basename(path) == ".gitignore" for path in changes.files):
            self._ignored.clear()
            self._doubt()
        elif not changes.complete:
            self._doubt()
        for reader, unread in list(self._unread.items()):
            unread |= changes.files
            if len(unread) > _MOST_FILES:
                del self._unread[reader]

    def _doubt(self) -> None:
        self._whole = False
        self._unread.clear()


def _passed_over(coverage: Coverage) -> set[str]:
    return {*coverage.rebuildable, *coverage.worktrees, *coverage.left_out}


class _WatchedWorkspace(Workspace):
    def __init__(self, project: Project, watch: TreeWatch) -> None:
        super().__init__(project)
        self._watch = watch
        self._captured: Baseline | None = None
        self._amended = False

    def capture(self, *, thorough: bool = False, trusting: bool = False) -> Snapshot:
        watch = self._watch
        last, watch.baseline = watch.baseline, None  # until a ref holds the new one
        self._captured = None
        if last and trusting and not thorough:
            with suppress(GitError):  # the survey tries again
                self._captured = self._amend(last)
        self._amended = bool(self._captured)
        if not self._captured:
            self.batch.clear()
            watch.before_survey()
            now = super().capture(thorough=thorough)
            watch.after_survey(now.coverage)
            notes = {name: self._notes[name] for name in ("index", "forced", "rules", "repos")}
            self._captured = Baseline(now, self.repos, self._settings(), notes)
        return self._captured.snapshot

    def keep(self, ref: str) -> None:
        if not self._amended:
            super().keep(ref)
        self._watch.baseline = self._captured and self._captured._replace(ref=ref)

    def _amend(self, last: Baseline) -> Baseline | None:
        paths = self._watch.changed(_CAPTURE)
        if paths is None or self._core.get("core.ignorecase", "false") != "false":
            return None
        self.repos, index = last.repos | {"": self.repo}, disk.stamp(self.repo.index_file)
        if not self._still_holds(last, index):
            return None
        if not (now := amend(self.repo, last.snapshot, paths, self._limits, self.batch)):
            return None
        self.bytes_added += self.batch.size
        self._notes["repos"] = last.notes["repos"]
        top = self._describe("", None, now.skipped)
        details = now.details | {"repos": now.details["repos"] | {"": top["state"]}}
        notes = last.notes | {"index": index, "repos": last.notes["repos"] | {"": top}}
        return last._replace(snapshot=now._replace(details=details), notes=notes)

    def _still_holds(self, last: Baseline, index: list[int]) -> bool:
        """Whether the same paths belong in a save point, apart from those that came or went."""
        notes = last.notes
        inner = ((prefix, known) for prefix, known in notes["repos"].items() if prefix)
        return (
            last.settings == self._settings()
            and has_ref(self.project, last.ref)
            and notes["rules"] == [disk.stamp(path) for path in self._exclude_files()]
            and all(known["fingerprint"] == self._fingerprint(prefix) for prefix, known in inner)
            and (
                index == notes["index"]
                or nul_split(list_forced(self.repo).finish()) == notes["forced"]
            )
        )

    def _settings(self) -> list[Any]:
        return [self._watch.store.visits, self._limits, self._budget, self._core]
