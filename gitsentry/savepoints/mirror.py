"""A private index that mirrors files byte for byte, and what git cannot record about them."""

import os
import re
import stat
import sys
import time
from collections.abc import Iterable
from typing import Any, NamedTuple

from gitsentry.base import disk
from gitsentry.base.errors import SentryError
from gitsentry.base.paths import under
from gitsentry.git.process import Git, GitError, nul_join
from gitsentry.savepoints.coverage import TOO_LARGE, UNREADABLE

MAX_FILES = 1_000_000
_MANY = 16  # from here on, one fsync for all the new objects beats one each
_SPLIT_FROM = 5000  # from here on, rewriting the whole index for a small change is felt
_TRIES = 3
_SAME_TICK_NS = 2 * 10**9


class Limits(NamedTuple):
    file: int
    new: int


class Mirror:
    """`notes` is changed in place, and is stored together with the index file."""

    def __init__(self, git: Git, root: str, notes: dict[str, Any], limits: Limits) -> None:
        self.git = git
        self._root = root
        self._limits = limits
        self.umask: int = notes.setdefault("umask", _umask())
        # Permissions, where they are not what git would give the file.
        self.modes: dict[str, int] = notes.setdefault("modes", {})
        # Files that are left out, with the limits and file status that were the reason.
        self.skipped: dict[str, list[int]] = notes.setdefault("skipped", {})
        # Git compares times in whole seconds, so it can miss a second change to these.
        self._recent: dict[str, int] = notes.setdefault("recent", {})
        self.bytes_added = 0

    def update(self, suspects: Iterable[str], unwanted: Iterable[str] = ()) -> bool:
        """Bring the paths that may have changed up to date. Returns whether any had to be."""
        now = time.time_ns()
        stale = {p for p, seen in self._recent.items() if self._ctime(p) != seen}
        for path in [p for p, seen in self._recent.items() if now - seen > _SAME_TICK_NS]:
            del self._recent[path]
        remove = set(unwanted)
        if len(paths := {*suspects, *stale, *self.skipped} - remove) > MAX_FILES:
            raise SentryError(
                f"more than {MAX_FILES:,} files are neither ignored nor saved",
                "Add generated folders to .gitignore.",
            )
        was_skipped = dict(self.skipped)
        self.skipped.clear()
        files = self._inspect(paths)
        remove |= paths - files.keys()
        budget, add = self._limits.new, []
        for path, info in sorted(files.items(), key=lambda item: item[1].st_size):
            reason = [*self._limits, info.st_size, disk.changed_at(info)]
            too_large = info.st_size > min(budget, self._limits.file)
            if too_large or was_skipped.get(path) == reason or not self._readable(path, info):
                self.skipped[path] = reason
                remove.add(path)
                continue
            budget -= info.st_size
            add.append(path)
            self._note(path, info, now)
        self.bytes_added += self._limits.new - budget
        for path in remove:
            self.modes.pop(path, None)
            self._recent.pop(path, None)
        if forget := [*(remove - was_skipped.keys()), *(stale - remove)]:
            self.git.run("update-index", "--force-remove", "-z", "--stdin", input=nul_join(forget))
        if add:
            self._add_settled({path: files[path] for path in sorted(add)})
        return bool(add or forget)

    def why_skipped(self, path: str) -> str:
        if not os.access(self._full(path), os.R_OK):
            return UNREADABLE
        if not self.skipped[path]:
            return "git could not read it whole"
        too_large = self.skipped[path][len(self._limits)] > self._limits.file
        return TOO_LARGE if too_large else "over savepoints.max_new_size"

    def _full(self, path: str) -> str:
        return under(self._root, path)

    def _inspect(self, paths: Iterable[str]) -> dict[str, os.stat_result]:
        """Those that are files or links, and are not reached through a link."""
        real_folders = {"": True}

        def is_real(folder: str) -> bool:
            if folder not in real_folders:
                above = is_real(folder.rpartition("/")[0])
                real_folders[folder] = above and not os.path.islink(self._full(folder))
            return real_folders[folder]

        found = {}
        for path in paths:
            try:
                info = os.lstat(self._full(path))
            except (FileNotFoundError, NotADirectoryError):
                continue
            except OSError:
                self.skipped[path] = []
                continue
            is_file = stat.S_ISREG(info.st_mode) or stat.S_ISLNK(info.st_mode)
            if is_file and is_real(path.rpartition("/")[0]):
                found[path] = info
        return found

    def _readable(self, path: str, info: os.stat_result) -> bool:
        return stat.S_ISLNK(info.st_mode) or os.access(self._full(path), os.R_OK)

    def _note(self, path: str, info: os.stat_result, now: int) -> None:
        if (mode := unusual_mode(info, self.umask)) is None:
            self.modes.pop(path, None)
        else:
            self.modes[path] = mode
        if now - disk.changed_at(info) <= _SAME_TICK_NS:
            self._recent[path] = disk.changed_at(info)
        else:
            self._recent.pop(path, None)

    def _add_settled(self, files: dict[str, os.stat_result]) -> None:
        """A file that changes whenever git reads it, as a busy database may, is left out."""
        try:
            self._add(list(files))
        except GitError:
            moving = [p for p, was in files.items() if self._ctime(p) != disk.changed_at(was)]
            if not moving or len(moving) > _MANY:
                raise
            self._add(sorted(files.keys() - moving))
            for path in moving:
                self._add_moving(path)

    def _add_moving(self, path: str) -> None:
        for _ in range(_TRIES):
            before = self._ctime(path)
            try:
                self._add([path])
                return
            except GitError:
                if self._ctime(path) == before:
                    raise
        self.git.run("update-index", "--force-remove", "--", path)
        self.skipped[path] = []

    def _ctime(self, path: str) -> int | None:
        return next(iter(disk.stamp(self._full(path))[3:]), None)

    def _add(self, paths: list[str]) -> None:
        batch = ("-c", "core.fsyncMethod=batch") if len(paths) >= _MANY else ()
        split = ("--split-index",) if len(paths) >= _SPLIT_FROM else ()
        options = ("--add", "--remove", "--replace", *split, "-z", "--stdin")
        adding = self.git.start(*batch, "update-index", *options)
        adding.finish(nul_join(paths))
        # Git will not index a few names, such as a link called .gitmodules.
        for refused in re.findall(r"^Ignoring path (.*)$", os.fsdecode(adding.stderr), re.M):
            self.skipped[refused] = []


def usual_mode(executable: bool, umask: int) -> int:
    return (0o777 if executable else 0o666) & ~umask


def unusual_mode(info: os.stat_result, umask: int) -> int | None:
    """A file's permissions, if they are not what git would give it."""
    mode = stat.S_IMODE(info.st_mode)
    usual = mode == usual_mode(bool(mode & stat.S_IXUSR), umask)
    return None if usual or stat.S_ISLNK(info.st_mode) or sys.platform == "win32" else mode


def _umask() -> int:
    mask = os.umask(0o077)
    os.umask(mask)
    return mask
