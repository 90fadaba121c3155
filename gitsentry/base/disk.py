"""Writes that survive a crash, and locks that die with their process."""

import os
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from threading import Thread

from gitsentry.base.errors import SentryError

BINARY: int = getattr(os, "O_BINARY", 0)
_MOST_THREADS = 12

if sys.platform == "win32":
    import msvcrt

    def _try_lock(fd: int) -> None:
        msvcrt.locking(fd, msvcrt.LK_NBLCK, 1)

    def sync_folder(path: str) -> None:
        """Windows cannot open a folder; NTFS journals renames itself."""

else:
    import fcntl

    def _try_lock(fd: int) -> None:
        fcntl.flock(fd, fcntl.LOCK_EX | fcntl.LOCK_NB)

    def sync_folder(path: str) -> None:
        fd = os.open(path, os.O_RDONLY)
        try:
            os.fsync(fd)
        finally:
            os.close(fd)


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
        yield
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
                os.fsync(out.fileno())
        os.replace(draft, path)
    except BaseException:
        remove(draft)
        raise
    if durable:
        sync_folder(os.path.dirname(path) or ".")


def write_all(files: Mapping[str, bytes]) -> None:
    """`write_atomic` for several files, which wait for the disk together."""
    drafts = {f"{path}.{os.urandom(4).hex()}.tmp": path for path in files}
    try:
        for draft, path in drafts.items():
            with open(os.open(draft, os.O_WRONLY | os.O_CREAT | BINARY, 0o600), "wb") as out:
                out.write(files[path])
        _together(_sync_file, drafts)
        for draft, path in drafts.items():
            os.replace(draft, path)
    except BaseException:
        for draft in drafts:
            remove(draft)
        raise
    _together(sync_folder, {os.path.dirname(path) for path in files})


def _sync_file(path: str) -> None:
    with open(path, "r+b", buffering=0) as file:
        os.fsync(file.fileno())


def _together(work: Callable[[str], None], paths: Iterable[str]) -> None:
    """A pool of threads would take a hook longer to import than the disk takes."""
    queue, errors = list(paths), []

    def take_turns() -> None:
        try:
            with suppress(IndexError):
                while True:
                    work(queue.pop())
        except OSError as error:
            errors.append(error)

    helpers = [Thread(target=take_turns) for _ in queue[1:_MOST_THREADS]]
    for helper in helpers:
        helper.start()
    take_turns()
    for helper in helpers:
        helper.join()
    if errors:
        raise errors[0]


def read_bytes(path: str) -> bytes:
    """A file's content; a missing file is empty."""
    try:
        with open(path, "rb") as file:
            return file.read()
    except (FileNotFoundError, NotADirectoryError):
        return b""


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


def remove(path: str) -> None:
    with suppress(FileNotFoundError):
        os.unlink(path)


def stamp(path: str) -> list[int]:
    """A value that changes whenever the file does; empty when there is no file."""
    try:
        info = os.lstat(path)
    except (FileNotFoundError, NotADirectoryError):
        return []
    return stamp_of(info)


def stamp_of(info: os.stat_result) -> list[int]:
    return [info.st_ino, info.st_size, info.st_mtime_ns, info.st_ctime_ns]
