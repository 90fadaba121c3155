"""Looking records up by id, kind, key, session or time, at a cost that does not grow with age."""

import json
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import takewhile
from typing import Any, Literal, TypeVar

import apsw

from gitsentry.base import disk
from gitsentry.base.errors import SentryError
from gitsentry.brain.cache import Cache, drop_old_pages
from gitsentry.brain.entry import Entry, canonical, readable
from gitsentry.brain.ledger import Ledger
from gitsentry.brain.record import Record
from gitsentry.brain.writers import teammates, writers_state

T = TypeVar("T")
_SCHEMA = """
CREATE TABLE records (
    n INTEGER PRIMARY KEY AUTOINCREMENT, id BLOB UNIQUE, replica TEXT, seq INTEGER,
    clock INTEGER, kind BLOB, key BLOB, session BLOB, time BLOB, body BLOB);
CREATE INDEX by_clock ON records (clock, id);
CREATE INDEX by_kind ON records (kind, clock, id);
CREATE INDEX by_kind_time ON records (kind, time);
CREATE INDEX by_key ON records (kind, key, clock, id) WHERE key != x'';
CREATE INDEX by_session ON records (session, clock, id) WHERE session != x'';
CREATE TABLE chains (replica TEXT PRIMARY KEY, seq INTEGER);
CREATE TABLE erased (id BLOB PRIMARY KEY);
CREATE TABLE meta (generation TEXT, tip TEXT);
INSERT INTO meta VALUES (hex(randomblob(8)), NULL);
"""
_COLUMNS = "body, id, replica, seq, clock"
# Two replicas may have imported the same id. Every machine keeps the same one: the earlier.
_INSERT = """
INSERT OR REPLACE INTO records (id, replica, seq, clock, kind, key, session, time, body)
SELECT ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9
WHERE NOT EXISTS (SELECT 1 FROM records WHERE id = ?1 AND (clock, replica) <= (?4, ?2))
"""
_BLANK = """
UPDATE records SET kind = CAST('erased' AS BLOB), key = x'', session = x'', time = x'', body = NULL
WHERE id IN erased AND body IS NOT NULL AND kind != CAST('erasure' AS BLOB)
"""


class Catalog:
    """A cache of the ledger. Each call first catches up with what any process wrote."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._cache = Cache(os.path.join(ledger.store.home, "catalog.db"), 1, _SCHEMA)
        self._fresh: object = None
        self._writers = writers_state(ledger.store.home).path
        self._teammates: dict[str, str] = {}

    def get(self, id: str) -> Record | None:
        return self.get_many([id]).get(id)

    def get_many(self, ids: Iterable[str]) -> dict[str, Record]:
        """Those that exist, erased ones included."""
        query = f"SELECT {_COLUMNS} FROM records WHERE id = ?"
        wanted = [(_raw(id),) for id in ids]
        rows = self._use(lambda db: list(db.executemany(query, wanted)))
        return {record.id: record for record in map(self._record, rows)}

    def resolve(self, prefix: str) -> Record:
        """The record with this id, or the only one whose id starts so."""
        query = f"SELECT {_COLUMNS} FROM records WHERE id >= ? AND id < ? ORDER BY id LIMIT 2"
        found = [
            self._record(row) for row in self._rows(query, (_raw(prefix), _raw(prefix) + b"\xff"))
        ]
        if found and (found[0].id == prefix or (len(found) == 1 and len(prefix) >= 4)):
            return found[0]
        problem = "more than one record starts with" if len(found) > 1 else "no record has the id"
        raise SentryError(f"{problem} {prefix!r}", "`git sentry log` shows ids.")

    def find(
        self,
        *,
        kinds: Sequence[str] = (),
        key: str = "",
        session: str = "",
        since: str = "",
        until: str = "",
        before: Record | None = None,
        order: Literal["clock", "time"] = "clock",
        limit: int | None = None,
    ) -> list[Record]:
        """Newest first, without erased ones. `before` continues a page that is in clock order."""
        terms, values = ["body IS NOT NULL"], list[Any]()
        for term, value in (
            ("key = ? AND key != x''", key),
            ("session = ? AND session != x''", session),
            ("time >= ?", since),
            ("time < ?", until),
        ):
            if value:
                terms.append(term)
                values.append(_raw(value))
        if before:
            terms.append("(clock, id) < (?, ?)")
            values += [before.clock, _raw(before.id)]
        by = "time DESC, clock DESC" if order == "time" else "clock DESC, id DESC"
        one = f"SELECT {_COLUMNS}, time FROM records WHERE {' AND '.join(terms)}"
        if distinct := set(kinds):  # SQLite merges a query for each kind, but would sort `IN`
            one = " UNION ALL ".join([f"{one} AND kind = ?"] * len(distinct))
            values = [value for kind in distinct for value in (*values, _raw(kind))]
        rows = self._rows(f"{one} ORDER BY {by} LIMIT ?", (*values, -1 if limit is None else limit))
        return [self._record(row[:-1]) for row in rows]

    def keys(self, kind: str) -> list[str]:
        """The distinct keys of one kind, at one look-up a key."""
        query = """
        WITH RECURSIVE found(key) AS (
            SELECT x'' UNION ALL
            SELECT (SELECT min(key) FROM records WHERE kind = ? AND key != x'' AND key > found.key)
            FROM found WHERE key IS NOT NULL)
        SELECT key FROM found WHERE key != x''"""
        return [key.decode("utf-8", "surrogatepass") for (key,) in self._rows(query, (_raw(kind),))]

    def all(self) -> Iterator[Record]:
        """Oldest first, in the order that every replica agrees on, without erased ones."""
        query = f"""SELECT {_COLUMNS} FROM records
        WHERE (clock, id) > (?, ?) AND body IS NOT NULL ORDER BY clock, id LIMIT 2000"""
        place = (0, b"")
        while rows := self._rows(query, place):
            yield from map(self._record, rows)
            place = (rows[-1][4], rows[-1][1])

    def position(self) -> tuple[str, int]:
        """For followers: the generation, which changes on a rebuild, and the last arrival."""
        query = "SELECT generation, (SELECT coalesce(max(n), 0) FROM records) FROM meta"
        generation, last = self._rows(query, ())[0]
        return generation, last

    def arrivals(self, after: int, limit: int = 2000) -> list[tuple[int, Record]]:
        """Records in the order they reached this machine. A later one replaces its namesake."""
        query = f"SELECT n, {_COLUMNS} FROM records WHERE n > ? ORDER BY n LIMIT ?"
        return [(row[0], self._record(row[1:])) for row in self._rows(query, (after, limit))]

    def counts(self) -> dict[str, int]:
        rows = self._rows("SELECT kind, count(*) FROM records GROUP BY kind", ())
        return {kind.decode(errors="replace"): count for kind, count in rows}

    def refresh(self) -> None:
        self._use(lambda db: None)

    def discard(self) -> None:
        self._cache.discard()

    def close(self) -> None:
        self._cache.close()

    def _record(self, row: Sequence[Any]) -> Record:
        body, id, replica, seq, clock = row
        fields = None if body is None else json.loads(body)
        record = Record.from_body(fields, id.decode("utf-8", "surrogatepass"), replica, seq, clock)
        if (name := self._teammates.get(replica)) and fields:
            return record._replace(teammate=name, author=record.author or name)
        return record

    def _rows(self, query: str, values: Sequence[Any]) -> list[tuple[Any, ...]]:
        return self._use(lambda db: list(db.execute(query, values)))

    def _use(self, work: Callable[[apsw.Connection], T]) -> T:
        def caught_up(db: apsw.Connection) -> T:
            stamps = map(disk.stamp, (self._ledger.journal.path, self._writers))
            now = (db, self._ledger.store.brain_tip(), *stamps)
            if now != self._fresh:
                self._catch_up(db)
                self._teammates = teammates(self._ledger.store.home)
                self._fresh = now
            return work(db)

        os.makedirs(self._ledger.store.home, 0o700, exist_ok=True)
        return self._cache.use(caught_up)

    def _catch_up(self, db: apsw.Connection) -> None:
        erasures = False
        with db:
            chains: dict[str, int] = dict(db.execute("SELECT replica, seq FROM chains"))
            waiting = self._ledger.journal.lines()
            tip = self._ledger.store.brain_tip()
            if db.execute("SELECT tip FROM meta").get == tip:
                backwards = readable(reversed(waiting))
                recent = list(takewhile(lambda e: e.seq > chains.get(e.replica, 0), backwards))
                news: Iterable[Entry] = reversed(recent)
            else:
                news = self._ledger.entries(chains)
                db.execute("UPDATE meta SET tip = ?", (tip,))
            reached = {}
            for entry in news:
                reached[entry.replica] = entry.seq
                if entry.shown is not None or entry.blank:
                    db.execute(_INSERT, _row(entry))
                for id in entry.erases():
                    db.execute("INSERT OR IGNORE INTO erased VALUES (?)", (_raw(id),))
            if reached:
                db.executemany("INSERT OR REPLACE INTO chains VALUES (?, ?)", reached.items())
                db.execute(_BLANK)
                erasures = db.changes() > 0
        if erasures:
            drop_old_pages(db)


def _raw(text: str) -> bytes:
    """SQLite's text cannot hold the surrogates that stand for bytes in a non-UTF-8 name."""
    return text.encode("utf-8", "surrogatepass")


def _row(entry: Entry) -> tuple[Any, ...]:
    body = entry.shown or {"kind": "erased"}
    columns = (_raw(body.get(name, "")) for name in ("kind", "key", "session", "time"))
    stored = None if entry.shown is None else canonical(entry.shown)
    return (_raw(entry.id), entry.replica, entry.seq, entry.clock, *columns, stored)
