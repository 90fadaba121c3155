"""Writes that survive a crash, and locks that die with their process."""

import os
import stat
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TypeVar

from gitsentry.base import paths
from gitsentry.base.errors import SentryError

BINARY: int = getattr(os, "O_BINARY", 0)
F_FULLFSYNC, F_BARRIERFSYNC = 51, 85  # macOS; Python names only the first
_IN_USE = 5  # seconds that another program may have a file open on Windows
T = TypeVar("T")

if sys.platform == "win32":
    import msvcrt

    def _try_lock(fd: int) -> None:
        msvcrt.locking(fd, msvcrt.LK_NBLCK, 1)

    def _unlock(fd: int) -> None:
        """Closing the file frees the lock only when Windows gets round to it."""
        msvcrt.locking(fd, msvcrt.LK_UNLCK, 1)

    def sync(fd: int, *, wait: bool = True) -> None:
        os.fsync(fd)

    def sync_folder(path: str, *, wait: bool = True) -> None:
        """Windows cannot open a folder; NTFS journals renames itself."""

    def changed_at(info: os.stat_result) -> int:
        """Here `st_ctime` is when the file was created."""
        return max(info.st_mtime_ns, info.st_ctime_ns)

    def _patiently(action: Callable[..., T], *args: str) -> T:
        """Windows refuses to replace a file that is being read, and to read one being replaced."""
        deadline = time.monotonic() + _IN_USE
        while True:
            try:
                return action(*args)
            except PermissionError:
                if time.monotonic() > deadline or os.path.isdir(args[-1]):
                    raise
            time.sleep(os.urandom(1)[0] / 50_000)  # up to 5 ms, out of step with the other side

else:
    import fcntl

    def _try_lock(fd: int) -> None:
        fcntl.flock(fd, fcntl.LOCK_EX | fcntl.LOCK_NB)

    def _unlock(fd: int) -> None:
        """Closing the file does it."""

    def sync(fd: int, *, wait: bool = True) -> None:
        """On a Mac, `fsync` leaves the data in the drive's cache, which a power cut empties.

        Without `wait`, it only reaches the disk before anything that is written later.
        """
        if paths.MACOS:
            with suppress(OSError):  # a network volume has neither
                fcntl.fcntl(fd, F_FULLFSYNC if wait else F_BARRIERFSYNC)
                return
        os.fsync(fd)

    def sync_folder(path: str, *, wait: bool = True) -> None:
        fd = os.open(path, os.O_RDONLY)
        try:
            sync(fd, wait=wait)
        finally:
            os.close(fd)

    def changed_at(info: os.stat_result) -> int:
        return info.st_ctime_ns

    def _patiently(action: Callable[..., T], *args: str) -> T:
        return action(*args)


class Busy(SentryError):
    """Another process held a lock for longer than the caller would wait."""


@contextmanager
def locked(path: str, timeout: float = 120) -> Iterator[None]:
    """Exclude other processes and threads. Not re-entrant. A left-over file locks nothing."""
    fd = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
    try:
        deadline, pause = time.monotonic() + timeout, 0.0005
        while True:
            try:
                _try_lock(fd)
                break
            except (BlockingIOError, PermissionError):
                if time.monotonic() >= deadline:
                    raise Busy(
                        f"another gitsentry process holds {path}", "Try again when it has finished."
                    ) from None
                time.sleep(pause)
                pause = min(pause * 1.5, 0.01)
        try:
            yield
        finally:
            _unlock(fd)
    finally:
        os.close(fd)


def write_atomic(
    path: str, data: bytes, *, mode: int = 0o600, durable: bool = True, draft: str = ""
) -> None:
    """Replace a file whole or not at all. `durable` makes the change survive a power cut."""
    draft = f"{draft or path}.{os.urandom(4).hex()}.tmp"
    try:
        with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL | BINARY, mode), "wb") as out:
            out.write(data)
            if durable:
                out.flush()
                sync(out.fileno(), wait=False)
        replace(draft, path)
    except BaseException:
        remove(draft)
        raise
    if durable:
        sync_folder(os.path.dirname(path) or ".")


def read_bytes(path: str) -> bytes:
    """A file's content; a missing file is empty."""
    try:
        return _patiently(_read, path)
    except (FileNotFoundError, NotADirectoryError):
        return b""


def _read(path: str) -> bytes:
    with open(path, "rb") as file:
        return file.read()


def read_text(path: str, limit: int = 16 << 20) -> str:
    """A file that a user wrote, without its BOM and with `\\n` line ends."""
    if os.path.getsize(path) > limit:
        raise SentryError(f"{path} is larger than the limit of {limit:,} bytes")
    try:
        with open(path, encoding="utf-8-sig") as file:
            return file.read()
    except UnicodeDecodeError:
        raise SentryError(f"{path} is not UTF-8 text", "Save it as UTF-8.") from None


def link_or_copy(source: str, target: str) -> None:
    """Give a file that is never changed in place a second name. FAT has no hard links."""
    try:
        os.link(source, target)
    except (FileNotFoundError, FileExistsError):
        raise
    except OSError:
        import shutil

        os.replace(shutil.copy2(source, target + ".tmp"), target)


def replace(source: str, target: str) -> None:
    _patiently(os.replace, source, target)


def remove(path: str) -> None:
    """Also a file that is marked read-only, as git's objects are, which Windows would keep."""
    with suppress(FileNotFoundError):
        try:
            os.unlink(path)
        except PermissionError:
            mode = os.lstat(path).st_mode
            if mode & stat.S_IWUSR:
                return _patiently(os.unlink, path)
            os.chmod(path, mode | stat.S_IWUSR)
            try:
                _patiently(os.unlink, path)
            except OSError:
                os.chmod(path, mode)
                raise


def remove_tree(top: str) -> None:
    """As much of a folder of ours as can be removed."""
    import shutil

    def retry(action: object, path: str, error: object) -> None:
        with suppress(OSError):
            if action is os.unlink:
                remove(path)

    shutil.rmtree(paths.extended(top), onerror=retry)


def stamp(path: str) -> list[int]:
    """A value that changes whenever the file does; empty when there is no file."""
    try:
        info = os.lstat(path)
    except (FileNotFoundError, NotADirectoryError):
        return []
    return stamp_of(info)


def stamp_of(info: os.stat_result) -> list[int]:
    return [info.st_ino, info.st_size, info.st_mtime_ns, changed_at(info)]
