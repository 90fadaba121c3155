"""The index on disk: rows keyed by blob or commit id, so every branch and worktree shares them.

It holds names of symbols and modules, and otherwise only hashes of words.
"""

import json
import os
from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache
from typing import Any, Literal

import apsw

from gitsentry.base import disk
from gitsentry.brain.cache import Cache, drop_old_pages
from gitsentry.project import Project

FILE = "code.db"
STATE = "code-map"  # worktree -> how git's index stood at the last upkeep
Table = Literal["symbols", "words", "commits"]
# Columns that are read for every file come first, so that reading them skips the long ones.
_SCHEMA = """
CREATE TABLE symbols (key TEXT PRIMARY KEY, skipped, defined, used, definitions, imports, calls,
                      prose);
CREATE TABLE words (key TEXT PRIMARY KEY, terms, counts, sequence);
CREATE TABLE commits (key TEXT PRIMARY KEY, terms, paths, renames);
CREATE TABLE identity AS SELECT random() AS id;
"""
_AMONG = "key IN (SELECT value FROM json_each(?))"


class Store:
    def __init__(self, home: str) -> None:
        self.home = home
        self.path = os.path.join(home, FILE)
        self.cache = Cache(self.path, 1, _SCHEMA, _prepare)

    @property
    def exists(self) -> bool:
        return os.path.exists(self.path)

    def identity(self) -> list[int]:
        """Changes when the file is thrown away and made anew."""
        return [made for (made,) in self.select("SELECT id FROM identity")]

    def select(self, sql: str, *values: Any) -> list[Any]:
        return self.cache.use(lambda db: db.execute(sql, values).fetchall())

    def rows(self, table: Table, columns: str, keys: Iterable[str]) -> dict[str, Any]:
        """Key -> the row, which starts with the key."""
        sql = f"SELECT key, {columns} FROM {table} WHERE {_AMONG}"
        return {row[0]: row for row in self.select(sql, json.dumps(list(keys)))}

    def missing(self, table: Table, keys: Iterable[str]) -> set[str]:
        sql = f"SELECT value FROM json_each(?) WHERE value NOT IN (SELECT key FROM {table})"
        return {key for (key,) in self.select(sql, json.dumps(list(keys)))}

    def add(self, table: Table, rows: Sequence[tuple[Any, ...]]) -> None:
        def insert(db: apsw.Connection) -> None:
            with db:
                slots = ",".join("?" * len(rows[0]))
                db.executemany(f"INSERT OR IGNORE INTO {table} VALUES ({slots})", rows)

        if rows:
            self.cache.use(insert)

    def settle(self) -> None:
        """After many writes: each new process would read a long write-ahead log from its start."""
        self.cache.use(drop_old_pages)

    def prune(self, table: Table, live: Collection[str], spare: int) -> None:
        """Keep the `live` rows, and the newest `spare` others for other branches."""
        others = f"SELECT rowid FROM {table} WHERE NOT {_AMONG} ORDER BY rowid DESC"
        sql = f"DELETE FROM {table} WHERE rowid IN ({others} LIMIT -1 OFFSET ?)"
        self.select(sql, json.dumps(list(live)), spare)


def _prepare(db: apsw.Connection) -> None:
    db.pragma("wal_autocheckpoint", 4000)  # a first index writes many pages


@lru_cache(maxsize=4)
def store_at(home: str) -> Store:
    return Store(home)


def is_behind(project: Project) -> bool:
    """Whether git has changed its index since the last upkeep."""
    repo = project.repo
    refreshed = project.state(STATE).read().get(repo.worktree)
    return not store_at(project.home).exists or refreshed != disk.stamp(repo.index_file)
