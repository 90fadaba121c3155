"""Learning from the kernel which files under some folders have changed.

Only Linux is asked. There an event is queued before the call that caused it returns, and a lost
event is reported, so an empty queue proves that nothing changed.
"""

import errno
import os
import re
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from gitsentry.base import disk

if sys.platform == "linux":
    from inotify_simple import INotify, flags

# File systems that only this kernel writes to. Others change without an event.
_LOCAL = {*"ext2 ext3 ext4 xfs btrfs zfs f2fs bcachefs jfs tmpfs ramfs overlay".split()}
_MOST_FILES = 5000  # changed ones that are remembered by name
_MOST_FOLDERS = 100_000


class Unwatchable(Exception):
    """Its text says why changes here could go unnoticed."""


class Changes(NamedTuple):
    files: set[str]  # from the root, with `/`
    complete: bool  # False when a folder changed, or events were lost


class Watcher:
    """`cookie` is a path outside the watched folders, at which a file may be made."""

    def __init__(self, root: str, cookie: str = "") -> None:
        if sys.platform != "linux":
            raise Unwatchable("changes are watched only on Linux")
        self.root = root
        self._mask = flags.ONLYDIR | flags.DONT_FOLLOW | flags.EXCL_UNLINK
        self._mask |= flags.MODIFY | flags.ATTRIB | flags.CLOSE_WRITE | flags.CREATE | flags.DELETE
        self._mask |= flags.MOVED_FROM | flags.MOVED_TO | flags.DELETE_SELF | flags.MOVE_SELF
        self.unwatched = {""}  # folders that `extend` has not entered
        self._folders: dict[int, str] = {}
        self._devices: set[int] = set()
        self._files: set[str] = set()
        self._complete = False
        self._cookie, self._cookie_watch, self._cookie_seen = cookie, -1, False
        try:
            self._events = INotify(nonblocking=True)
        except OSError as error:
            raise Unwatchable(f"inotify: {error.strerror}") from None

    def fileno(self) -> int:
        """Readable when something has changed."""
        return int(self._events.fileno())

    def close(self) -> None:
        self._events.close()

    def extend(self, skip: Callable[[str], bool], most: int = _MOST_FOLDERS) -> bool:
        """Watch up to `most` more folders. Returns whether there were any.

        What changed in such a folder before now has gone unnoticed.
        """
        queue, entered = list(self.unwatched), 0
        self.unwatched = set()
        for folder in queue:
            if entered >= most or (folder and skip(folder)):
                self.unwatched.add(folder)
            elif (inner := self._enter(folder)) is not None:
                entered += 1
                queue += inner
        if len(self._folders) >= _MOST_FOLDERS:
            raise Unwatchable(f"there are more than {_MOST_FOLDERS:,} folders")
        return bool(entered)

    def peek(self) -> Changes:
        """What has changed since the last `take`."""
        while events := self._events.read(timeout=0):
            for watch, mask, _, name in events:
                self._note(watch, mask, name)
        return Changes(self._files, self._complete)

    def take(self) -> Changes:
        caught_up = not self._cookie or self._passes_cookie()
        files, complete = self.peek()
        self._files, self._complete = set(), True
        return Changes(files, complete and caught_up)

    def _passes_cookie(self) -> bool:
        """Events arrive in order, so after that of our own file, all earlier ones have."""
        self.peek()
        self._cookie_seen = False
        with suppress(OSError):
            if self._cookie_watch < 0:
                os.close(os.open(self._cookie, os.O_WRONLY | os.O_CREAT, 0o600))
                self._cookie_watch = self._events.add_watch(self._cookie, flags.CLOSE_WRITE)
            os.close(os.open(self._cookie, os.O_WRONLY))
        self.peek()
        if not self._cookie_seen:
            self._cookie_watch = -1
        return self._cookie_seen

    def _note(self, watch: int, mask: int, name: str) -> None:
        if mask & flags.Q_OVERFLOW:
            self._forget("")
        elif watch == self._cookie_watch:
            self._cookie_seen |= bool(mask & flags.CLOSE_WRITE)
        elif (folder := self._folders.get(watch)) is not None:
            path = f"{folder}/{name}" if folder else name
            if name and not mask & flags.ISDIR:
                self._files.add(path)
                if len(self._files) > _MOST_FILES:
                    self._files, self._complete = set(), False
                return
            self._complete = False
            if mask & flags.IGNORED:
                del self._folders[watch]
                self.unwatched.add(folder)  # another may have taken its name
            elif mask & flags.MOVED_FROM or (mask & flags.MOVE_SELF and not folder):
                self._forget(path)
            elif name and not mask & flags.DELETE:  # with new permissions, it may have opened
                self.unwatched.add(path)
            elif name:
                self.unwatched.discard(path)

    def _forget(self, top: str) -> None:
        """Watches follow a folder that moves, so their names would be wrong."""
        inside = f"{top}/" if top else ""
        for watch, folder in list(self._folders.items()):
            if f"{folder}/".startswith(inside):
                del self._folders[watch]
                with suppress(OSError):
                    self._events.rm_watch(watch)
        self.unwatched = {top, *(f for f in self.unwatched if not f.startswith(inside))}
        self._complete = False

    def _enter(self, folder: str) -> list[str] | None:
        """Watch first and list then, so that no new folder falls between. None if it is gone."""
        full = os.path.join(self.root, folder) if folder else self.root
        try:
            self._require_local(full)
            watch = self._events.add_watch(full, self._mask)
            if (known := self._folders.setdefault(watch, folder)) != folder:
                self._forget(known)  # it moved, and that event is still to be read
                return self._enter(folder)
            with os.scandir(full) as entries:
                names = [entry.name for entry in entries if entry.is_dir(follow_symlinks=False)]
        except OSError as error:
            if error.errno in (errno.ENOENT, errno.ENOTDIR, errno.EACCES):
                return None
            limit = error.errno == errno.ENOSPC
            cause = "fs.inotify.max_user_watches is used up" if limit else str(error.strerror)
            raise Unwatchable(cause) from None
        return [f"{folder}/{name}" if folder else name for name in names]

    def _require_local(self, folder: str) -> None:
        if (device := os.lstat(folder).st_dev) not in self._devices:
            if (kind := file_system(folder)) not in _LOCAL:
                raise Unwatchable(f"{folder} is on {kind}, which does not report every change")
            self._devices.add(device)


def file_system(folder: str) -> str:
    """The type of the innermost mount that holds `folder`."""
    longest, found, inside = -1, "an unknown file system", os.fsencode(os.path.realpath(folder))
    for line in disk.read_bytes("/proc/self/mounts").splitlines():
        escaped, kind = line.split(b" ")[1:3]
        place = re.sub(rb"\\(\d{3})", lambda code: bytes([int(code[1], 8)]), escaped).rstrip(b"/")
        if len(place) >= longest and (inside + b"/").startswith(place + b"/"):
            longest, found = len(place), kind.decode()
    return found
