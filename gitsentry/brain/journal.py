"""Records that are not yet on the branch: locked, fsynced appends to one file."""

import json
import os
import sys
from collections.abc import Sequence
from contextlib import AbstractContextManager, suppress
from typing import Any

from gitsentry.base import disk, paths
from gitsentry.base.errors import SentryError
from gitsentry.base.state import State
from gitsentry.brain.entry import MAX_LINE, Entry, Link, readable


class Journal:
    """Three files say where this replica's chain ends, and the furthest wins.

    The journal's last line is written by each append; `head.json` by each fold, before the
    journal is emptied; `tip`, unsynced, after each append, to show lines that were cut off.
    """

    def __init__(self, home: str) -> None:
        self.path = os.path.join(home, "journal.jsonl")
        self._home = home
        self._head = State(os.path.join(home, "head.json"))
        self._tip = os.path.join(home, "tip")
        self._mark = os.path.join(home, "replica")

    def lock(self) -> AbstractContextManager[None]:
        return disk.locked(os.path.join(self._home, "journal.lock"))

    def lines(self) -> list[bytes]:
        """Complete lines. What follows the last line end was never acknowledged."""
        if not os.path.isdir(self._home):
            return []
        with self.lock():
            return self.lines_locked()

    def lines_locked(self) -> list[bytes]:
        return disk.read_bytes(self.path).split(b"\n")[:-1]

    def append(self, bodies: Sequence[tuple[str, dict[str, Any]]]) -> tuple[list[Entry], range]:
        """Add (id, body) pairs. Returns their entries and the bytes of the file they took."""
        with self.lock():
            fd = os.open(self.path, os.O_RDWR | os.O_CREAT | disk.BINARY, 0o600)
            with open(fd, "r+b", buffering=0) as file:
                start, last = _last_line(fd)
                head = self.head(last)
                entries, link = [], Link(head["seq"], head["hash"])
                for clock, (id, body) in enumerate(bodies, head["clock"] + 1):
                    entries.append(Entry.after(link, head["replica"], clock, id, body))
                    link = entries[-1].link
                lines = [entry.line() for entry in entries]
                if max(map(len, lines)) > MAX_LINE:
                    raise SentryError("a record is larger than the limit of 1 MB", "Split it.")
                data = memoryview(b"".join(lines))
                written = range(start, start + len(data))
                try:
                    if file.seek(0, os.SEEK_END) != start:
                        file.truncate(start)
                        file.seek(start)
                    while data:
                        data = data[file.write(data) :]
                    disk.sync(fd)
                except OSError:
                    file.truncate(start)
                    raise
            if start == 0:
                disk.sync_folder(self._home)
            self._note_tip(entries[-1])
        return entries, written

    def head(self, last_line: bytes = b"") -> dict[str, Any]:
        """This replica's id, `seq`, `hash` and `clock`, and how far each chain was `seen`.

        Call it under the lock.
        """
        head = self._head.read()
        fresh = head.get("witness") != self._witness()
        ends = [entry._asdict() for entry in readable([last_line])]
        with suppress(ValueError):
            ends.append(dict(json.loads(disk.read_bytes(self._tip))))
        for end in ends:
            head["clock"] = max(head.get("clock", 0), end["clock"])
            if end["replica"] == head.get("replica") and end["seq"] > head["seq"]:
                head.update(seq=end["seq"], hash=end["hash"])
        return self.start_replica(head) if fresh else head

    def start_replica(self, old: dict[str, Any]) -> dict[str, Any]:
        replica = os.urandom(8).hex()
        disk.write_atomic(self._mark, f"{replica}\n".encode())
        head = {"replica": replica, "witness": self._witness(), "seq": 0, "hash": ""}
        head |= {"clock": old.get("clock", 0), "seen": old.get("seen", {})}
        self._head.write(head, durable=True)
        return head

    def settle(self, folded: int, seen: dict[str, int], clock: int) -> None:
        """Drop the first `folded` lines, which the branch now holds."""
        with self.lock():
            lines = self.lines_locked()
            head = self.head(lines[-1] if lines else b"")
            head["clock"] = max(head["clock"], clock)
            known = head["seen"]
            head["seen"] = known | {r: max(seq, known.get(r, 0)) for r, seq in seen.items()}
            self._head.write(head, durable=True)
            if folded:
                self.rewrite(lines[folded:])

    def rewrite(self, lines: list[bytes]) -> None:
        disk.write_atomic(self.path, b"".join(line + b"\n" for line in lines))

    def _witness(self) -> list[object]:
        """Differs in a copy of the folder, which must not extend the original's chain."""
        machine = os.getenv("COMPUTERNAME") if sys.platform == "win32" else os.uname().nodename
        # A Mac takes a new host name from each network that it joins.
        return ["" if paths.MACOS else machine, *disk.stamp(self._mark)]

    def _note_tip(self, entry: Entry) -> None:
        tip = {"replica": entry.replica, "seq": entry.seq, "clock": entry.clock, "hash": entry.hash}
        with suppress(OSError):  # the record is already safe
            fd = os.open(self._tip, os.O_WRONLY | os.O_CREAT | disk.BINARY, 0o600)
            with open(fd, "wb") as file:
                file.write(json.dumps(tip).encode().ljust(200))


def _last_line(fd: int) -> tuple[int, bytes]:
    """Where the last complete line ends, and that line."""
    size, window = os.fstat(fd).st_size, 4096
    while True:
        offset = os.lseek(fd, max(0, size - window), os.SEEK_SET)
        *lines, torn = os.read(fd, size - offset).split(b"\n")
        if len(lines) > 1 or offset == 0:
            return size - len(torn), lines[-1] if lines else b""
        window *= 16
