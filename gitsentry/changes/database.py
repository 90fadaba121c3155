"""This machine's account of calls, changes and uncommitted lines. It is never synced."""

import os
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from typing import Any
from weakref import WeakKeyDictionary

import apsw

from gitsentry.base import disk
from gitsentry.brain.cache import Cache
from gitsentry.project import Project

FILE = "changes-1.db"
# `since` and `until` are the `order` of save points. Paths are blobs: they need not be UTF-8.
_SCHEMA = """
CREATE TABLE sessions (
    id TEXT, worktree TEXT, host TEXT, seen REAL, ended INTEGER, PRIMARY KEY (id, worktree));
CREATE TABLE prompts (n INTEGER PRIMARY KEY, id TEXT UNIQUE, session TEXT, time TEXT);
CREATE INDEX prompts_of_session ON prompts (session);
CREATE TABLE calls (
    n INTEGER PRIMARY KEY, worktree TEXT, session TEXT, agent TEXT, id TEXT, state TEXT,
    since INTEGER, until INTEGER, began REAL, head TEXT, step TEXT, intent TEXT);
CREATE INDEX calls_of_session ON calls (session, state);
CREATE TABLE changes (
    n INTEGER PRIMARY KEY, id TEXT UNIQUE, worktree TEXT, session TEXT, prompt TEXT, call TEXT,
    until INTEGER, facts TEXT);
CREATE INDEX changes_in_order ON changes (worktree, until);
CREATE INDEX changes_of_session ON changes (session);
CREATE TABLE touched (path BLOB, change INTEGER, old TEXT, PRIMARY KEY (path, change))
    WITHOUT ROWID;
CREATE TABLE heads (worktree TEXT, head TEXT, since INTEGER, PRIMARY KEY (worktree, head));
CREATE TABLE versions (
    n INTEGER PRIMARY KEY, worktree TEXT, path BLOB, blob TEXT, since INTEGER, origins TEXT);
CREATE INDEX versions_of_path ON versions (path, worktree);
CREATE TABLE removed (
    n INTEGER PRIMARY KEY, path BLOB, shelved INTEGER, cut INTEGER, lines TEXT);
CREATE INDEX removed_from_path ON removed (path);
CREATE TABLE steps (change TEXT PRIMARY KEY, step TEXT) WITHOUT ROWID;
CREATE TABLE commits (id TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE unexplained (change TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE cursors (name TEXT PRIMARY KEY, value) WITHOUT ROWID;
"""
# Added to a file that lacks it, since a new version would discard the causes that it holds.
_UNHELD = """CREATE TABLE IF NOT EXISTS unheld (
    worktree TEXT, session TEXT, prompt TEXT, call TEXT, began INTEGER, path BLOB)"""

_open: WeakKeyDictionary[Project, Cache] = WeakKeyDictionary()


def rows(project: Project, query: str, *values: Any) -> list[Any]:
    if not os.path.exists(os.path.join(project.home, FILE)):
        return []
    return _database(project).use(lambda db: list(db.execute(query, values)))


def value(project: Project, query: str, *values: Any) -> Any:
    """The first column of the first row, or None."""
    return next((row[0] for row in rows(project, query, *values)), None)


def write(project: Project, work: Callable[[apsw.Connection], object]) -> None:
    """One transaction. Hooks wait for it, so `work` runs no git."""

    def whole(db: apsw.Connection) -> None:
        with db:
            work(db)

    _database(project).use(whole)


def execute(project: Project, statements: Sequence[tuple[str, Sequence[Any]]]) -> None:
    if statements:
        write(project, lambda db: [list(db.execute(*statement)) for statement in statements])


def cursor(project: Project, name: str) -> Any:
    return value(project, "SELECT value FROM cursors WHERE name = ?", name)


def move_cursor(name: str, place: object) -> tuple[str, Sequence[Any]]:
    return "INSERT OR REPLACE INTO cursors VALUES (?, ?)", (name, place)


def catching_up(project: Project, timeout: float = 600) -> AbstractContextManager[None]:
    """Held by whoever works out changes or origins. Never take it under the store's lock."""
    return disk.locked(project.path("changes.lock"), timeout)


def _database(project: Project) -> Cache:
    if project not in _open:
        _open[project] = Cache(project.path(FILE), 1, _SCHEMA, _add_tables)
    return _open[project]


def _add_tables(db: apsw.Connection) -> None:
    db.execute(_UNHELD)
