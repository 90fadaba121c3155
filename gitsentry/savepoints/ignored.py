"""Finding the ignored files that a save point holds, at little cost when none has changed."""

import os
import stat
import time
from collections.abc import Collection, Iterable
from contextlib import suppress
from typing import Any, NamedTuple

from gitsentry.base import disk
from gitsentry.base.paths import composed, under
from gitsentry.git.repo import Repo, ignored_by
from gitsentry.savepoints.budget import NOTHING, SMALL, Amount, over_budget
from gitsentry.savepoints.coverage import TOO_LARGE, UNREADABLE, folders_above, is_log
from gitsentry.savepoints.rebuildable import is_output_file, is_output_folder

OVER_BUDGET = "over savepoints.max_ignored_size or max_ignored_files"
BUSY_LOG = "a large log that is still being written"
WITH_DATABASE = "part of a database that is not held whole"

_LARGE_LOG = 16 << 20  # a busy log is read before a risky command only up to this size
_LARGE_TEXT = 8 << 20  # from here on, text that keeps growing is a log whatever its name
_GROWTHS = 3
_QUIET = 600  # seconds until a log counts as finished, or a left-out folder is looked into again
_SOON = 60  # the same for a large left-out folder whose own entries have changed
_QUICK = 2000  # files that can be looked at without delay
_LOOKED_AT = 3  # times the budget of files, under one folder
_JOURNALS = ("-wal", "-journal")


class Allowance(NamedTuple):
    file: int
    total: Amount
    thorough: bool  # something is about to be destroyed, or a person asked


class Ignored:
    """One look at the ignored files. `notes` carries what the last one learned."""

    def __init__(self, repo: Repo, notes: dict[str, Any], allowance: Allowance) -> None:
        self._repo = repo
        self._notes = notes
        self._allowance = allowance
        self.before: dict[str, int] = notes.get("ignored", {})
        self.sizes: dict[str, int] = {}  # after `choose`, of the files to hold
        self.fresh: dict[str, os.stat_result] = {}  # those that are new or have changed
        self.rebuildable: set[str] = set()
        self.left_out: dict[str, str] = {}
        self.repositories: set[str] = set()
        self.worktrees: set[str] = set()
        self._limits = [allowance.file, *allowance.total]
        self._same_limits = notes.get("limits") == self._limits
        # Left-out folders, which are not walked again each time: files, size, stamp and time.
        self._was_closed = notes.get("closed", {}) if self._same_limits else {}
        self._closed: dict[str, list[Any]] = {}
        self._walked: set[str] = set()
        self._occupied: set[str] = set()  # folders that hold a file which is not ignored
        self._outputs = {"": False}

    def keep(self, indexed: Iterable[str], stale: Collection[str]) -> None:
        """Start from the ignored files in the private index, of which `stale` ones have changed."""
        for path in sorted(indexed):
            if path in self.before and path not in stale:
                self.sizes[path] = self.before[path]
            else:
                self._look_at(path)

    def find(self, entries: Iterable[str], wanted: Collection[str], avoid: Collection[str]) -> None:
        """Walk what the private index lacks, except for `wanted` files and folders to `avoid`."""
        self._occupied = folders_of(wanted)
        for entry in entries:
            if entry in wanted or any(folder in avoid for folder in folders_above(entry)):
                continue
            if entry.endswith("/"):
                self._walk(entry[:-1], wanted, avoid)
            else:
                self._look_at(entry)

    def _look_at(self, path: str) -> None:
        try:
            info = os.lstat(self._full(path))
        except (FileNotFoundError, NotADirectoryError):
            return
        except OSError:
            self.left_out[path] = UNREADABLE
            return
        if not (stat.S_ISREG(info.st_mode) or stat.S_ISLNK(info.st_mode)):
            return
        if is_output_file(self._repo.root, path) or self._in_output(path.rpartition("/")[0]):
            self.rebuildable.add(path)
        else:
            self.sizes[path], self.fresh[path] = info.st_size, info

    def choose(self) -> None:
        """Settle `sizes` and `left_out`, and note them for the next look."""
        if outputs := tuple(f"{folder}/" for folder, is_so in self._outputs.items() if is_so):
            self.sizes = {p: size for p, size in self.sizes.items() if not p.startswith(outputs)}
        found = dict(self.sizes)
        self.repositories.update(filter(self._is_repository, folders_of(found)))
        large = [path for path, size in found.items() if size > self._allowance.file]
        self._leave_out(large, TOO_LARGE)
        self._leave_out(self._busy_logs(), BUSY_LOG)
        if self.fresh or not self._same_limits:
            unseen = {folder: Amount(*about[:2]) for folder, about in self._closed.items()}
            self._leave_out(over_budget(self.sizes, unseen, self._allowance.total), OVER_BUDGET)
        for path in list(self.left_out):
            # A database without its journal is stale, and a journal alone is of no use.
            name = next((path.removesuffix(end) for end in _JOURNALS if path.endswith(end)), path)
            self._leave_out([name, *(name + end for end in _JOURNALS)], WITH_DATABASE)
        self._close_folders(found)
        self._notes.update(ignored=self.sizes, closed=self._closed, limits=self._limits)

    def _full(self, path: str) -> str:
        return under(self._repo.root, path)

    def _is_repository(self, folder: str) -> bool:
        return os.access(self._full(f"{folder}/.git"), os.F_OK)

    def _walk(self, top: str, wanted: Collection[str], avoid: Collection[str]) -> None:
        """Breadth first, so that what lies near the top is seen however much lies below."""
        queue, most = [top], self._allowance.total.files
        stop = len(self.fresh) + _LOOKED_AT * max(most, _QUICK)
        for folder in queue:
            occupied = folder in self._occupied
            if folder in avoid or (not occupied and self._passes_over(folder)):
                continue
            if not occupied and len(self.fresh) > stop:
                self._close(folder, NOTHING)
                continue
            try:
                with os.scandir(self._full(folder)) as listing:
                    names = {composed(e.name): e.is_dir(follow_symlinks=False) for e in listing}
            except OSError as error:
                if not isinstance(error, FileNotFoundError | NotADirectoryError):
                    self.left_out[f"{folder}/"] = UNREADABLE
                continue
            if names.pop(".git", None) is not None:
                self.repositories.add(folder)
            elif not occupied and len(names) > _LOOKED_AT * max(most, _QUICK):
                self._close(folder, Amount(len(names), 0))
                continue
            self._walked.add(folder)
            for name, is_folder in sorted(names.items()):
                if is_folder:
                    queue.append(f"{folder}/{name}")
                elif (path := f"{folder}/{name}") not in wanted:
                    self._look_at(path)

    def _passes_over(self, folder: str) -> bool:
        """Notes a folder that holds nothing to save, or that is known to hold too much."""
        if known := self._was_closed.get(folder):
            files, _, stamp, when = known
            age, same = abs(time.time() - when), stamp == disk.stamp(self._full(folder))
            if age < _QUIET if same else (age < _SOON and files > _QUICK):
                self._closed[folder] = known
                return True
        if is_output_folder(self._repo.root, folder) or self._in_output(folder.rpartition("/")[0]):
            self.rebuildable.add(f"{folder}/")
            return True
        self._outputs[folder] = False
        if self._is_own_worktree(folder):
            self.worktrees.add(folder)
            return True
        return False

    def _is_own_worktree(self, folder: str) -> bool:
        with suppress(OSError):  # `.git` is a folder
            pointer = os.fsdecode(disk.read_bytes(self._full(f"{folder}/.git")))
            if pointer.startswith("gitdir:"):
                target = os.path.realpath(os.path.join(self._full(folder), pointer[7:].strip()))
                ours = os.path.realpath(os.path.join(self._repo.common_dir, "worktrees"))
                return os.path.dirname(target) == ours and os.path.isdir(target)
        return False

    def _in_output(self, folder: str) -> bool:
        """For a folder with saved files in it, evidence counts only if git ignores all the rest."""
        if folder not in self._outputs:
            self._outputs[folder] = self._in_output(folder.rpartition("/")[0]) or (
                is_output_folder(self._repo.root, folder)
                and os.path.realpath(self._full(folder)) == os.path.normpath(self._full(folder))
                and bool(ignored_by(self._repo, [f"{folder}/any name"], "--no-index"))
            )
        return self._outputs[folder]

    def _leave_out(self, paths: Iterable[str], why: str) -> None:
        for path in paths:
            if self.sizes.pop(path, None) is not None:
                self.left_out[path] = why

    def _busy_logs(self) -> list[str]:
        """Reading one at every tool call would be slow, and would fill the store."""
        was, growth, busy = self._notes.get("growth", {}), {}, []
        for path, info in self.fresh.items():
            if info.st_size <= SMALL or time.time() - info.st_mtime > _QUIET:
                continue
            if not is_log(path):
                size, times = was.get(path, (info.st_size, 0))
                times = times + (info.st_size > size) if info.st_size >= size else 0
                growth[path] = [info.st_size, times]
                if times < _GROWTHS or info.st_size < _LARGE_TEXT or not self._is_text(path):
                    continue
            if not self._allowance.thorough or info.st_size > _LARGE_LOG:
                busy.append(path)
        self._notes["growth"] = {p: seen for p, seen in was.items() if p in self.sizes} | growth
        return busy

    def _is_text(self, path: str) -> bool:
        with suppress(OSError), open(self._full(path), "rb") as file:
            return b"\0" not in file.read(8000)
        return False

    def _close(self, folder: str, amount: Amount) -> None:
        self._closed[folder] = [*amount, disk.stamp(self._full(folder)), time.time()]

    def _close_folders(self, found: dict[str, int]) -> None:
        """Name a folder of which nothing is held, in place of all that is in it."""
        amounts = {p: Amount(1, found[p]) for p, why in self.left_out.items() if why == OVER_BUDGET}
        amounts |= {folder: Amount(*about[:2]) for folder, about in self._closed.items()}
        if not amounts:
            return
        marks = [*self.sizes, *(f"{folder}/.git" for folder in self.repositories)]
        empty = self._walked - self._occupied - folders_of(marks)
        totals: dict[str, Amount] = {}
        for path, amount in amounts.items():
            if above := [folder for folder in folders_above(path) if folder in empty]:
                totals[above[-1]] = totals.get(above[-1], NOTHING).plus(amount)
                self._closed.pop(path, None)
        for folder, amount in totals.items():
            self._close(folder, amount)
        self.left_out = {
            path: why
            for path, why in self.left_out.items()
            if totals.keys().isdisjoint(folders_above(path))
        } | {f"{folder}/": OVER_BUDGET for folder in self._closed}


def folders_of(paths: Iterable[str]) -> set[str]:
    parents = {path.rpartition("/")[0] for path in paths} - {""}
    return parents.union(*map(folders_above, parents))
