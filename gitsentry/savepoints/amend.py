"""The last capture, brought up to date for a few files that are known to be all that changed.

Only plain cases are handled. Whatever needs a decision about what a save point holds is left to
the survey, so each such rule stands in one place.
"""

import os
import stat
from collections.abc import Collection

import pygit2

from gitsentry.git.loose import Batch
from gitsentry.git.process import GitError
from gitsentry.git.repo import Repo, ignored_by
from gitsentry.git.retree import FOLDER, Entry, Tree
from gitsentry.savepoints.budget import SMALL
from gitsentry.savepoints.coverage import TOO_LARGE, covers, is_log
from gitsentry.savepoints.ignored import BUSY_LOG, OVER_BUDGET
from gitsentry.savepoints.mirror import Limits, unusual_mode
from gitsentry.savepoints.rebuildable import is_output_file, is_rebuildable
from gitsentry.savepoints.workspace import Snapshot

# Past these, git is the quicker.
_MOST_FILES = 50
_MOST_BYTES = 4 << 20


class _NotPlain(Exception):
    pass


def amend(
    repo: Repo, last: Snapshot, paths: Collection[str], limits: Limits, batch: Batch
) -> Snapshot | None:
    """None if every file has to be looked at. New objects go into `batch`."""
    if not paths:
        return last
    try:
        return _Amendment(repo, last, limits, batch).of(paths)
    except (_NotPlain, GitError, OSError, KeyError, pygit2.GitError):
        return None


class _Amendment:
    def __init__(self, repo: Repo, last: Snapshot, limits: Limits, batch: Batch) -> None:
        self._repo = repo
        self._last = last
        self._limits = limits
        self._batch = batch
        self._coverage = last.coverage
        self._tree = Tree(batch.objects, last.tree)
        self._room = min(_MOST_BYTES, *limits)
        self._changes: dict[str, Entry | None] = {}
        self._modes = dict(last.details["modes"])

    def of(self, paths: Collection[str]) -> Snapshot:
        new = {}
        for path in paths:
            if path.rpartition("/")[2].lower().startswith(".git"):
                raise _NotPlain
            info, held = self._file(path), self._tree.file(path)
            if held and held[0] == FOLDER:
                raise _NotPlain
            if path in self._coverage.left_out:
                self._require_still_left_out(path, info)
            elif held and info:
                self._store(path, info)
            elif held:
                self._remove(path)
            elif info and path not in self._coverage.rebuildable:
                new[path] = info
        self._add(new)
        gone = {path for path, entry in self._changes.items() if not entry}
        details = self._last.details | {"modes": self._modes}
        if not gone.isdisjoint(self._coverage.ignored):
            details["ignored"] = sorted(self._coverage.ignored - gone)
        return self._last._replace(
            tree=self._tree.changed(self._changes, self._batch), details=details
        )

    def _file(self, path: str) -> os.stat_result | None:
        try:
            info = os.lstat(f"{self._repo.root}/{path}")
        except FileNotFoundError:
            return None
        if stat.S_ISDIR(info.st_mode):
            raise _NotPlain
        return info if stat.S_ISREG(info.st_mode) or stat.S_ISLNK(info.st_mode) else None

    def _require_still_left_out(self, path: str, info: os.stat_result | None) -> None:
        above = {TOO_LARGE: self._limits.file, BUSY_LOG: SMALL, OVER_BUDGET: -1}
        why = self._coverage.left_out[path]
        if not (info and why in above and info.st_size > above[why]):
            raise _NotPlain

    def _add(self, new: dict[str, os.stat_result]) -> None:
        ignored = ignored_by(self._repo, list(new), "--no-index")
        for path, info in new.items():
            self._require_own(path)
            passed_over = covers(self._coverage.rebuildable, path) or covers(
                self._coverage.left_out, path
            )
            if path not in ignored and not passed_over:
                self._store(path, info)
            elif path not in ignored or not (passed_over or is_output_file(self._repo.root, path)):
                raise _NotPlain

    def _remove(self, path: str) -> None:
        """It may have been the evidence that something beside it can be made again."""
        self._require_own(path)
        folder = path[: path.rfind("/") + 1]
        for output in self._coverage.rebuildable:
            near = output.startswith(folder) and output.count("/", len(folder)) <= 2
            if near and not is_rebuildable(self._repo.root, output):
                raise _NotPlain
        self._changes[path] = None
        self._modes.pop(path, None)

    def _require_own(self, path: str) -> None:
        """A nested repository has rules of its own."""
        if covers(self._coverage.repos | self._coverage.worktrees, path):
            raise _NotPlain

    def _store(self, path: str, info: os.stat_result) -> None:
        full = f"{self._repo.root}/{path}"
        if len(self._changes) >= _MOST_FILES or info.st_size > self._room:
            raise _NotPlain
        if info.st_size > SMALL and is_log(path):
            raise _NotPlain
        if stat.S_ISLNK(info.st_mode):
            mode, content = b"120000", os.readlink(os.fsencode(full))
        else:
            mode = b"100755" if info.st_mode & stat.S_IXUSR else b"100644"
            with open(os.open(full, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK), "rb") as file:
                content = file.read(info.st_size + 1)
        if content is None or len(content) != info.st_size:  # it is being written
            raise _NotPlain
        self._room -= len(content)
        self._changes[path] = mode, bytes.fromhex(self._batch.add("blob", content))
        if (bits := unusual_mode(info, self._last.details["umask"])) is None:
            self._modes.pop(path, None)
        else:
            self._modes[path] = bits
