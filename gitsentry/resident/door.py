"""The pipes through which hooks call: a bell for all, and a numbered slot for each caller.

A caller claims a slot by creating its request file, so only a process that may write to the
owner's folder is served. A sandboxed command, which could still open a pipe there, is not.
"""

import os
import select
import shutil
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from gitsentry.base import disk
from gitsentry.resident.request import DECLINED

SLOTS = "01234567"
HEARTBEAT = "alive"
LARGEST = 65 << 20
LONGEST_WORK = 400  # seconds, so that the caller still has time before its host gives up
_BEAT = 0.25  # seconds, as are the next three
_LONGEST_WAIT = 1  # behind other work; after it, a caller is quicker on its own
_ABANDONED = 60
_STUCK_READER = 5


class Door:
    def __init__(self, folder: str) -> None:
        self.folder = folder
        os.mkdir(folder, 0o700)
        disk.write_atomic(self._path(HEARTBEAT), b"", durable=False)
        self.bell = self._pipe("bell")
        self._replies = {slot: self._pipe(f"{slot}.reply") for slot in SLOTS}
        self._busy = threading.Event()
        self._since = 0.0
        threading.Thread(target=self._mind, daemon=True).start()

    def next_caller(self) -> str:
        """The slot of the next one who rang, if anyone has."""
        with suppress(BlockingIOError):
            while True:
                slot = os.read(self.bell, 1).decode("latin-1")
                if slot in SLOTS and os.path.isfile(self._path(slot)):
                    return slot
        return ""

    def request(self, slot: str) -> bytes:
        with open(self._path(slot), "rb") as file:
            return file.read(LARGEST)

    def answer(self, slot: str, reply: bytes) -> None:
        """Also frees the slot, with a new pipe, since the caller may still be reading the old."""
        held, name = self._replies[slot], f"{slot}.reply"
        try:
            # With our own reading end closed, a caller that is gone is an error and no wait.
            pipe = os.open(self._path(name), os.O_WRONLY | os.O_NONBLOCK)
        finally:
            os.close(held)
        try:
            with suppress(BrokenPipeError):
                _send(pipe, reply)
        finally:
            os.close(pipe)
        os.unlink(self._path(name))
        self._replies[slot] = self._pipe(name)
        disk.remove(self._path(slot))

    def free_abandoned(self) -> None:
        """A caller that was killed before it rang leaves its claim."""
        for slot in SLOTS:
            if (stamp := disk.stamp(self._path(slot))) and time.time() - stamp[
                2
            ] / 1e9 > _ABANDONED:
                self.answer(slot, DECLINED)

    @contextmanager
    def busy(self) -> Iterator[None]:
        self._since = time.monotonic()
        self._busy.set()
        try:
            yield
        finally:
            self._busy.clear()

    def close(self) -> None:
        """Whoever still waits reads an end of file once this process is gone."""
        shutil.rmtree(self.folder, ignore_errors=True)

    def _mind(self) -> None:
        """During long work: show that the process lives, and keep nobody else waiting."""
        try:
            while self._busy.wait():
                time.sleep(_BEAT)
                os.utime(self._path(HEARTBEAT))
                spent = time.monotonic() - self._since if self._busy.is_set() else 0
                if spent > LONGEST_WORK:
                    break
                while spent > _LONGEST_WAIT and (slot := self.next_caller()):
                    self.answer(slot, DECLINED)
        finally:
            self.close()
            os._exit(1)

    def _path(self, name: str) -> str:
        return os.path.join(self.folder, name)

    def _pipe(self, name: str) -> int:
        os.mkfifo(path := self._path(name), 0o600)
        os.chmod(path, 0o600)  # whatever the umask
        return os.open(path, os.O_RDWR | os.O_NONBLOCK)


def _send(pipe: int, data: bytes) -> None:
    left = memoryview(data)
    while left:
        try:
            left = left[os.write(pipe, left) :]
        except BlockingIOError:
            if not select.select([], [pipe], [], _STUCK_READER)[1]:
                return
