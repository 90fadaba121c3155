"""SQLite files, and caches: those that hold nothing of their own, and so can be thrown away."""

import os
from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import suppress
from threading import RLock
from typing import TypeVar

import apsw

from gitsentry.base import disk
from gitsentry.base.errors import SentryError

T = TypeVar("T")
SUFFIXES = ("", "-wal", "-shm")


class Database(ABC):
    """`prepare` runs on each new connection, `schema` on each new file."""

    def __init__(
        self,
        path: str,
        version: int,
        schema: str,
        prepare: Callable[[apsw.Connection], None] | None = None,
    ) -> None:
        self.path = path
        self._version = version
        self._schema = schema
        self._prepare = prepare
        self._open: tuple[apsw.Connection, list[int]] | None = None
        self._guard = RLock()

    def use(self, work: Callable[[apsw.Connection], T]) -> T:
        """Run `work`; if the file proves corrupt, run it again on a new one."""
        with self._guard:
            try:
                try:
                    return work(self._connection())
                except (apsw.CorruptError, apsw.NotADBError):
                    self.replace_corrupt()
                    return work(self._connection())
            except apsw.FullError:
                raise SentryError("the disk is full", "Free some space and try again.") from None

    def close(self) -> None:
        with self._guard:
            if self._open:
                self._open[0].close(True)
                self._open = None

    @abstractmethod
    def replace_corrupt(self) -> None: ...

    @abstractmethod
    def _give_way(self, version: int) -> None:
        """Remove a file of another version, or raise."""

    def _connection(self) -> apsw.Connection:
        if self._open and self._open[1] == disk.stamp(self.path)[:1]:
            return self._open[0]
        self.close()  # the file was deleted or replaced
        os.makedirs(os.path.dirname(self.path), 0o700, exist_ok=True)
        with disk.locked(self.path + ".lock"):
            db = self._connect() if os.path.exists(self.path) else None
            version = db.pragma("user_version") if db else 0
            if db is None or version != self._version:
                if db is not None:
                    db.close()
                self._give_way(version)
                db = self._connect()
                db.pragma("journal_mode", "wal")
                with db:
                    db.execute(self._schema)
                    db.pragma("user_version", self._version)
            self._open = db, disk.stamp(self.path)[:1]
        return db

    def _connect(self) -> apsw.Connection:
        db = apsw.Connection(self.path)
        db.set_busy_timeout(120_000)
        db.transaction_mode = "IMMEDIATE"
        # Closing would otherwise checkpoint and fsync at the end of every hook.
        db.config(apsw.SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1)
        db.execute("PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON").fetchall()
        db.pragma("checkpoint_fullfsync", True)  # see `disk.sync`
        db.pragma("wal_autocheckpoint", 100)
        if self._prepare:
            self._prepare(db)
        return db


class Cache(Database):
    def discard(self) -> None:
        self.close()
        with disk.locked(self.path + ".lock"):
            remove(self.path)

    def replace_corrupt(self) -> None:
        self.discard()

    def _give_way(self, version: int) -> None:
        remove(self.path)


def remove(path: str) -> None:
    for suffix in SUFFIXES:
        disk.remove(path + suffix)


def drop_old_pages(db: apsw.Connection) -> None:
    """After an erasure: the write-ahead log still holds the pages as they were."""
    with suppress(apsw.BusyError):
        db.wal_checkpoint(mode=apsw.SQLITE_CHECKPOINT_TRUNCATE)
