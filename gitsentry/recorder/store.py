"""The recorder's database. It stays on this machine; a session's summary goes in the brain."""

import json
import os
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from functools import cache
from glob import escape, glob
from threading import RLock
from typing import Any, TypeVar
from weakref import WeakKeyDictionary, proxy

import apsw

from gitsentry.base import disk
from gitsentry.base.errors import SentryError
from gitsentry.base.text import plural
from gitsentry.brain.cache import SUFFIXES, Database, drop_old_pages, remove
from gitsentry.brain.quarantine import QUARANTINE
from gitsentry.project import Project

T = TypeVar("T")
FILE = "recorder-1.db"
_SCHEMA = """
CREATE TABLE sessions (id TEXT PRIMARY KEY, last TEXT, state TEXT) WITHOUT ROWID;
CREATE INDEX sessions_by_activity ON sessions (last);
CREATE TABLE turns (
    n INTEGER PRIMARY KEY, session TEXT, id TEXT, time TEXT, facts TEXT, body TEXT,
    UNIQUE (id, session));
CREATE INDEX turns_in_order ON turns (session, time);
CREATE TABLE calls (
    n INTEGER PRIMARY KEY, session TEXT, id TEXT, time TEXT, facts TEXT, body TEXT,
    agent TEXT, attempt TEXT);
CREATE INDEX calls_in_order ON calls (session);
CREATE INDEX calls_by_id ON calls (session, id);
CREATE TABLE prompts (n INTEGER PRIMARY KEY, session TEXT, time TEXT, facts TEXT, body TEXT);
CREATE INDEX prompts_in_order ON prompts (session);
CREATE TABLE spend (
    day TEXT, model TEXT, branch TEXT, name TEXT, turns, input_tokens, output_tokens,
    cache_read_tokens, cache_write_tokens, cost, unpriced_turns,
    PRIMARY KEY (day, model, branch, name)) WITHOUT ROWID;
CREATE TABLE cursors (
    session TEXT, path TEXT, stop INTEGER, place TEXT,
    PRIMARY KEY (session, path, stop)) WITHOUT ROWID;
CREATE TABLE notes (key TEXT PRIMARY KEY, value TEXT) WITHOUT ROWID;
"""
_BODY_FIELDS = ("input", "output", "error", "command", "text")
_encode = json.JSONEncoder(check_circular=False).encode

FAULT = "recorder"


class _Store(Database):
    """It holds the only copy of what it recorded, so no file is ever just thrown away."""

    def __init__(self, project: Project) -> None:
        super().__init__(project.path(FILE), 1, _SCHEMA)
        self._project = proxy(project)

    def replace_corrupt(self) -> None:
        self.close()
        with disk.locked(self.path + ".lock"):
            aside = self._set_aside()
        saved = _salvage(aside, self._connection())
        message = f"its database was corrupt: {plural(saved, 'row')} could be saved from {aside}"
        self._project.report_fault(FAULT, f"{message}, and budgets count only those")

    def _give_way(self, version: int) -> None:
        if version:
            raise SentryError(f"{self.path} is from a newer gitsentry", "Upgrade gitsentry.")
        if os.path.exists(self.path):  # its creation was cut short, or its header is lost
            self._set_aside()
        remove(self.path)

    def _set_aside(self) -> str:
        aside = self._project.path(QUARANTINE, f"recorder-{time.time_ns()}.db")
        for suffix in SUFFIXES:
            with suppress(FileNotFoundError):
                os.replace(self.path + suffix, aside + suffix)
        return str(aside)


def _salvage(path: str, db: apsw.Connection) -> int:
    """Copy each table up to its first unreadable row."""
    with suppress(apsw.Error), closing(apsw.Connection(path)) as old, db:
        old.pragma("writable_schema", True)  # or a file that was cut short cannot be read at all
        for (table,) in db.execute(
            "SELECT name FROM sqlite_schema WHERE type = 'table'"
        ).fetchall():
            with suppress(apsw.Error):
                for row in old.execute(f"SELECT * FROM {table}"):
                    marks = ", ".join("?" * len(row))
                    db.execute(f"INSERT OR IGNORE INTO {table} VALUES ({marks})", row)
    return db.total_changes()


def drop_set_aside(project: Project, older_than: float = 0) -> None:
    """Text cannot be erased from a corrupt file, so all of it goes."""
    for path in glob(os.path.join(escape(project.home), QUARANTINE, "recorder-*")):
        if os.path.getctime(path) <= time.time() - older_than:
            disk.remove(path)


_open: WeakKeyDictionary[Project, Database] = WeakKeyDictionary()
_lock = RLock()
_writing = False


def use(project: Project, work: Callable[[apsw.Connection], T]) -> T:
    with _lock:
        if project not in _open:
            _open[project] = _Store(project)
        return _open[project].use(work)


def change(project: Project, work: Callable[[apsw.Connection], T]) -> T:
    """One transaction. Once this returns, it survives the death of the process."""

    def whole(db: apsw.Connection) -> T:
        global _writing
        _writing = True
        try:
            with db:
                result = work(db)
        finally:
            _writing = False
        return result

    return use(project, whole)


@contextmanager
def in_bulk(project: Project) -> Iterator[None]:
    """Flush to disk seldom. A hook flushes often, so that the next one opens a short log."""
    usual = use(project, lambda db: db.pragma("wal_autocheckpoint"))
    use(project, lambda db: db.pragma("wal_autocheckpoint", 20_000))
    try:
        yield
    finally:
        use(project, lambda db: db.pragma("wal_autocheckpoint", usual))
        use(project, drop_old_pages)


def mid_change() -> bool:
    """Whether this thread is inside `change`, as it can be when the garbage collector calls."""
    with _lock:
        return _writing


def exists(project: Project) -> bool:
    return os.path.exists(os.path.join(project.home, FILE))


def rows(project: Project, query: str, values: Sequence[Any] = ()) -> list[tuple[Any, ...]]:
    return use(project, lambda db: list(db.execute(query, values))) if exists(project) else []


def note(db: apsw.Connection, key: str) -> Any:
    return json.loads(db.execute("SELECT value FROM notes WHERE key = ?", (key,)).get or "null")


def set_note(db: apsw.Connection, key: str, value: Any) -> None:
    db.execute("INSERT OR REPLACE INTO notes VALUES (?, ?)", (key, json.dumps(value)))


def pack(row: Any) -> tuple[str, str]:
    """A named tuple's figures, which stay, and its text, which expires. Defaults are left out."""
    names, defaults = _layout(row.__class__)
    fields = {k: v for k, v, default in zip(names, row, defaults, strict=True) if v != default}
    body = {name: fields.pop(name) for name in _BODY_FIELDS if name in fields}
    return _encode(fields), _encode(body) if body else "{}"


@cache
def _layout(shape: Any) -> tuple[tuple[str, ...], list[Any]]:
    return shape._fields, [shape._field_defaults.get(name, ...) for name in shape._fields]


def unpack(shape: Callable[..., T], facts: str, body: str | None) -> T:
    fields = json.loads(facts) | json.loads(body or "{}")
    return shape(**{k: tuple(v) if isinstance(v, list) else v for k, v in fields.items()})


def storable(text: str) -> str:
    """SQLite's text cannot hold the surrogates that stand for bytes in a non-UTF-8 name."""
    return text if text.isascii() else text.encode("utf-8", "backslashreplace").decode()


def _before_fork() -> None:
    """A connection that crosses a fork corrupts the database."""
    _lock.acquire()
    for database in list(_open.values()):
        database.close()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_before_fork, after_in_parent=_lock.release, after_in_child=_lock.release
    )
