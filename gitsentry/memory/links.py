"""A cache of the edges between records, and between records and files."""

import json
import os
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple, TypeVar

import apsw

from gitsentry.brain.cache import Cache, drop_old_pages
from gitsentry.brain.kinds import KNOWLEDGE_KINDS, TROUBLE_KINDS
from gitsentry.brain.record import Record
from gitsentry.memory.terms import is_binding, listed, starts
from gitsentry.project import Project

T = TypeVar("T")
# Names are stored as JSON text, since SQLite cannot hold those that are not UTF-8.
_SCHEMA = """
CREATE TABLE edges (source TEXT, kind TEXT, target TEXT, time TEXT,
    PRIMARY KEY (source, kind, target)) WITHOUT ROWID;
CREATE INDEX by_target ON edges (kind, target, time);
CREATE TABLE renames (old TEXT, new TEXT, time TEXT, committed INTEGER,
    PRIMARY KEY (old, new, time)) WITHOUT ROWID;
CREATE INDEX by_new ON renames (new);
CREATE TABLE meta (name TEXT PRIMARY KEY, value);
"""
_pack = json.encoder.encode_basestring_ascii


class Edge(NamedTuple):
    """`kind` is supersedes, retracts, relates, file, trouble (a file too) or binds (no target)."""

    source: str
    kind: str
    target: str
    time: str


class Rename(NamedTuple):
    old: str
    new: str
    time: str
    committed: bool = True


class Links:
    """Each call first catches up with the catalog."""

    def __init__(self, project: Project) -> None:
        self._catalog = project.catalog
        self._cache = Cache(os.path.join(project.home, "links.db"), 1, _SCHEMA)

    def into(self, kind: str, targets: Iterable[str], limit: int = -1) -> list[Edge]:
        """For each target, newest first."""
        query = "SELECT * FROM edges WHERE kind = ? AND target = ? ORDER BY time DESC LIMIT ?"
        rows = self._rows(query, [(kind, _pack(target), limit) for target in targets])
        return [Edge(json.loads(s), kind, json.loads(t), json.loads(at)) for s, _, t, at in rows]

    def targets(self, kind: str) -> list[str]:
        rows = self._rows("SELECT DISTINCT target FROM edges WHERE kind = ?", [(kind,)])
        return [json.loads(target) for (target,) in rows]

    def renames(self, side: str, path: str) -> list[Rename]:
        """Those with `path` as their `old` or `new` side, oldest first."""
        query = f"SELECT old, new, time FROM renames WHERE {side} = ? ORDER BY time"
        rows = self._rows(query, [(_pack(path),)])
        return [Rename(json.loads(old), json.loads(new), time) for old, new, time in rows]

    def renamed(self) -> set[str]:
        return {json.loads(old) for (old,) in self._rows("SELECT old FROM renames", [()])}

    def add_renames(self, renames: Sequence[Rename], marks: dict[str, str]) -> None:
        """Uncommitted renames are replaced each time, since they can be taken back."""

        def write(db: apsw.Connection) -> None:
            with db:
                db.execute("DELETE FROM renames WHERE NOT committed")
                rows = [(_pack(r.old), _pack(r.new), r.time, r.committed) for r in renames]
                db.executemany("INSERT OR IGNORE INTO renames VALUES (?, ?, ?, ?)", rows)
                db.executemany("INSERT OR REPLACE INTO meta VALUES (?, ?)", marks.items())

        self._cache.use(write)

    def mark(self, name: str) -> str:
        return str(self._cache.use(lambda db: _mark(db, name)) or "")

    def refresh(self) -> None:
        self._use(lambda db: None)

    def _rows(self, query: str, values: Sequence[Sequence[Any]]) -> list[tuple[Any, ...]]:
        return self._use(lambda db: list(db.executemany(query, values)))

    def _use(self, work: Callable[[apsw.Connection], T]) -> T:
        def caught_up(db: apsw.Connection) -> T:
            position = self._catalog.position()
            if (_mark(db, "generation"), _mark(db, "arrival")) != position:
                self._catch_up(db, *position)
            return work(db)

        return self._cache.use(caught_up)

    def _catch_up(self, db: apsw.Connection, generation: str, last: int) -> None:
        dropped = False
        with db:
            reached = _mark(db, "arrival")
            if _mark(db, "generation") != generation:
                db.execute("DELETE FROM edges")
                dropped, reached = db.changes() > 0, 0
            while reached < last and (arrivals := self._catalog.arrivals(reached)):
                reached = arrivals[-1][0]
                records = [record for _, record in arrivals]
                erased = [i for r in records if r.kind == "erasure" for i in listed(r.data, "ids")]
                outdated = [(_pack(id),) for id in (*erased, *(r.id for r in records))]
                db.executemany("DELETE FROM edges WHERE source = ?", outdated)
                rows = [
                    (_pack(record.id), kind, _pack(target), _pack(starts(record)))
                    for record in records
                    for kind, target in _edges(record)
                ]
                db.executemany("INSERT OR IGNORE INTO edges VALUES (?, ?, ?, ?)", rows)
                dropped = dropped or bool(erased)
            marks = [("generation", generation), ("arrival", reached)]
            db.executemany("INSERT OR REPLACE INTO meta VALUES (?, ?)", marks)
        if dropped:
            drop_old_pages(db)


def links(project: Project) -> Links:
    """One for each project, kept on it like its catalog."""
    if "links" not in vars(project):
        vars(project)["links"] = Links(project)
    found: Links = vars(project)["links"]
    return found


def _mark(db: apsw.Connection, name: str) -> Any:
    return db.execute("SELECT value FROM meta WHERE name = ?", (name,)).get


def _edges(record: Record) -> Iterable[tuple[str, str]]:
    if record.kind == "retraction":
        yield from (("retracts", id) for id in listed(record.data, "ids"))
    if record.data:
        yield from (("supersedes", id) for id in listed(record.data, "supersedes"))
    if record.kind in KNOWLEDGE_KINDS:
        yield from (("relates", id) for id in listed(record.data, "related"))
        kind = "trouble" if record.kind in TROUBLE_KINDS else "file"
        yield from ((kind, path.removeprefix("./").rstrip("/")) for path in record.files)
        if is_binding(record):
            yield "binds", ""
