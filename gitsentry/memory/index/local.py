"""The index in SQLite: FTS5 for terms, sign bits and sqlite-vec for meaning."""

import json
import os
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import apsw
import numpy as np

from gitsentry.brain.cache import Cache, drop_old_pages
from gitsentry.memory.embedding.base import ModelUnavailable, Vectors
from gitsentry.memory.index import schema, signs
from gitsentry.memory.index.base import Candidate, Cursor, Found, Statistics, quantize
from gitsentry.memory.index.document import Changes, Document
from gitsentry.memory.index.filters import Dialect, Filter, condition
from gitsentry.memory.index.signs import Signs

if TYPE_CHECKING:
    from gitsentry.brain.catalog import Catalog

_SQLITE = Dialect("?", "instr", "")
_LISTED = "(SELECT value FROM json_each(?))"
_SHORTLIST = 8  # times the number wanted


class LocalIndex:
    """A record's key is its arrival number in the catalog."""

    def __init__(self, path: str, catalog: "Catalog", source: str) -> None:
        self._cache = Cache(path, schema.VERSION, schema.SCHEMA, schema.prepare)
        self._catalog = catalog
        self._source = source
        self._signs: tuple[int, Signs] | None = None

    @property
    def path(self) -> str:
        return self._cache.path

    @property
    def exists(self) -> bool:
        return os.path.exists(self.path)

    def discard(self) -> None:
        self._cache.discard()

    def close(self) -> None:
        self._cache.close()

    def cursor(self) -> Cursor:
        return Cursor(*self._rows("SELECT generation, arrival FROM meta")[0])

    def apply(self, changes: Changes, before: Cursor, after: Cursor) -> None:
        def write(db: apsw.Connection) -> None:
            with db:
                if db.execute("SELECT generation, arrival FROM meta").get == before:
                    _remove(db, changes.arrived)
                    _add(db, changes)
                    _remove(db, changes.erased)
                    db.execute("UPDATE meta SET generation = ?, arrival = ?", after)

        self._cache.use(write)

    def scrub(self) -> None:
        """Rewrite the file if records have left it, so that no trace of their text stays."""

        def rewrite(db: apsw.Connection) -> None:
            if due := db.execute("SELECT scrub_due FROM meta").get:
                db.execute("INSERT INTO words (words) VALUES ('rebuild'); VACUUM")
                drop_old_pages(db)
                db.execute("UPDATE meta SET scrub_due = 0 WHERE scrub_due = ?", (due,))

        self._cache.use(rewrite)

    def is_sound(self) -> bool:
        return self._rows("PRAGMA quick_check(1)") == [("ok",)]

    def model(self) -> str:
        """The embedder whose vectors it holds, if any."""
        return str(self._rows("SELECT model FROM meta")[0][0])

    def backlog(self, model: str) -> int:
        """How many records `model` has yet to embed."""
        query = """SELECT CASE model WHEN ? THEN (SELECT count(*) FROM unembedded)
        ELSE documents END FROM meta"""
        return int(self._rows(query, model)[0][0])

    def unembedded(self, model: str, limit: int) -> dict[int, Found]:
        """The newest such records. Another model's vectors are dropped."""

        def switch(db: apsw.Connection) -> None:
            with db:
                if db.execute("SELECT model FROM meta").get != model:
                    db.execute(schema.CLEAR_VECTORS + "UPDATE meta SET model = ?", (model,))

        if self.model() != model:
            self._cache.use(switch)
        return self.records(self._keys("SELECT n FROM unembedded ORDER BY n DESC LIMIT ?", limit))

    def store_vectors(self, model: str, generation: str, vectors: Mapping[int, Vectors]) -> None:
        def write(db: apsw.Connection) -> None:
            with db:
                if db.execute("SELECT model, generation FROM meta").get != (model, generation):
                    return
                take = f"DELETE FROM unembedded WHERE n IN {_LISTED} RETURNING n"
                keys = sorted(n for (n,) in db.execute(take, (json.dumps(list(vectors)),)))
                if keys:
                    owners = [key for key in keys for _ in range(len(vectors[key]))]
                    rows = np.concatenate([vectors[key] for key in keys])
                    _check_width(db, rows.shape[1])
                    db.execute("UPDATE meta SET width = ?", rows.shape[1:])
                    pairs = zip(owners, map(quantize, rows), strict=True)
                    db.executemany("INSERT INTO passages VALUES (?, ?)", pairs)
                    signs.append(db, owners, rows)

        self._cache.use(write)

    def passages(self, ids: Sequence[str], model: str) -> tuple[int, dict[str, bytes]]:
        """The vectors' width, and by id those that there are, packed as in `Candidate`."""
        query = f"""SELECT id, vector FROM documents d JOIN passages p ON p.n = d.n
        WHERE id IN {_LISTED} AND (SELECT model FROM meta) = ?"""
        width, packed = 0, dict[str, bytes]()
        for id, vector in self._rows(query, json.dumps(ids), model):
            width, packed[id] = len(vector), packed.get(id, b"") + vector
        return width, packed

    def statistics(self, terms: Sequence[str]) -> Statistics:
        query = "SELECT term, doc FROM vocabulary WHERE term = ?"
        counts = self._cache.use(lambda db: dict(db.executemany(query, zip(terms))))
        documents, length = self._rows("SELECT documents, length FROM meta")[0]
        return Statistics(documents, length, counts)

    def matching(
        self, needed: Sequence[str], weights: Mapping[str, float], wanted: Filter, limit: int
    ) -> list[int]:
        expression = _any_of(needed)
        if len(weights) > len(needed):
            expression = f"({expression}) AND ({_any_of(list(weights))})"
        return self._search(expression, "bm25(words), ", wanted, limit)

    def starting_with(self, prefixes: Sequence[str], wanted: Filter, limit: int) -> list[int]:
        return self._search(_any_of(prefixes, "*"), "", wanted, limit)

    def _search(self, expression: str, order: str, wanted: Filter, limit: int) -> list[int]:
        where, values = condition(wanted, _SQLITE)
        best = f"ORDER BY {order}words.rowid DESC LIMIT ?"
        if not wanted.narrow:  # few records are hidden, so looking up only the best is enough
            query = f"SELECT rowid FROM words WHERE words MATCH ? {best}"
            keys = self._keys(query, expression, 2 * limit)
            query = f"SELECT n FROM documents d WHERE n IN {_LISTED} AND {where}"
            allowed = set(self._keys(query, json.dumps(keys), *values))
            if len(allowed) >= limit or len(keys) < 2 * limit:
                return [key for key in keys if key in allowed][:limit]
        query = f"""SELECT n FROM words CROSS JOIN documents d ON n = words.rowid
        WHERE words MATCH ? AND {where} {best}"""
        return self._keys(query, expression, *values, limit)

    def nearest(self, model: str, vector: Vectors, wanted: Filter, limit: int) -> list[int]:
        where, values = condition(wanted, _SQLITE)
        rescore = f"""SELECT d.n FROM documents d CROSS JOIN passages p ON p.n = d.n
        WHERE d.n IN {_LISTED} AND {where} GROUP BY d.n
        ORDER BY min(vec_distance_cosine(vec_int8(p.vector), vec_int8(?))), d.n DESC LIMIT ?"""

        def search(db: apsw.Connection) -> list[int]:
            def best(among: list[int] | None) -> list[int]:
                keys = json.dumps(bits.closest(vector, limit * _SHORTLIST, among))
                return [n for (n,) in db.execute(rescore, (keys, *values, quantize(vector), limit))]

            if db.execute("SELECT model FROM meta").get != model:
                return []
            _check_width(db, len(vector))
            bits = self._current_signs(db)
            found = best(None)
            if len(found) < limit and len(bits) > limit * _SHORTLIST:
                query = f"SELECT json_group_array(n) FROM documents d WHERE {where}"
                return best(json.loads(db.execute(query, values).get))
            return found

        return self._cache.use(search)

    def _current_signs(self, db: apsw.Connection) -> Signs:
        version = db.execute("SELECT signs_version FROM meta").get
        if self._signs is None or self._signs[0] != version:
            self._signs = version, Signs(db)
        return self._signs[1]

    def around(self, keys: Sequence[int], span: int, wanted: Filter) -> list[list[int]]:
        where, values = condition(wanted, _SQLITE)
        side = f"""(SELECT json_group_array(n) FROM (
            SELECT d.n FROM documents d INDEXED BY by_session
            WHERE d.session = s.session AND d.session != '' AND {where}
            AND (d.time, d.clock) {{0}} (s.time, s.clock)
            ORDER BY d.time {{1}}, d.clock {{1}} LIMIT {span}))"""
        query = f"""SELECT {side.format("<", "DESC")}, s.n, {side.format(">", "ASC")}
        FROM documents s WHERE s.n IN {_LISTED} AND s.session != ''"""
        rows = self._rows(query, *values, *values, json.dumps(keys))
        return [[*json.loads(before)[::-1], n, *json.loads(after)] for before, n, after in rows]

    def candidates(self, keys: Sequence[int], model: str) -> list[Candidate]:
        query = f"""SELECT d.n, {", ".join(Candidate._fields[1:-1])}, vector
        FROM documents d JOIN texts t ON t.n = d.n
        LEFT JOIN passages p ON p.n = d.n AND (SELECT model FROM meta) = ?
        WHERE d.n IN {_LISTED}"""
        found: dict[int, Candidate] = {}
        for row in self._rows(query, model, json.dumps(keys)):
            earlier = found[row[0]].passages if row[0] in found else b""
            found[row[0]] = Candidate._make((*row[:-1], earlier + (row[-1] or b"")))
        return list(found.values())

    def records(self, keys: Sequence[int]) -> dict[int, Found]:
        ids = dict(
            self._rows(f"SELECT id, n FROM documents WHERE n IN {_LISTED}", json.dumps(keys))
        )
        records = self._catalog.get_many(ids)
        # An id that SQLite's text could not hold is not found by name, but is by its arrival.
        for id in ids.keys() - records.keys():
            if record := dict(self._catalog.arrivals(ids[id] - 1, 1)).get(ids[id]):
                records[id] = record
        return {ids[id]: Found(r, self._source) for id, r in records.items() if not r.erased}

    def _keys(self, query: str, *values: Any) -> list[int]:
        return [key for (key,) in self._rows(query, *values)]

    def _rows(self, query: str, *values: Any) -> list[tuple[Any, ...]]:
        return self._cache.use(lambda db: list(db.execute(query, values)))


def _any_of(terms: Sequence[str], suffix: str = "") -> str:
    return " OR ".join(f'"{term}"{suffix}' for term in terms)


def _check_width(db: apsw.Connection, width: int) -> None:
    if db.execute("SELECT width FROM meta").get not in (0, width):
        raise ModelUnavailable("the model's vectors have changed size", "Run `git sentry reindex`.")


def _add(db: apsw.Connection, changes: Changes) -> None:
    added = changes.added
    insert = f"INSERT INTO documents VALUES ({', '.join('?' * len(Document._fields))})"
    db.executemany(insert, [(n, *document[:-1]) for n, _, document in added])
    words = [(n, document.terms) for n, _, document in added]
    db.executemany("INSERT INTO texts VALUES (?, ?)", words)
    db.executemany("INSERT INTO words (rowid, terms) VALUES (?, ?)", words)
    db.executemany("INSERT INTO unembedded VALUES (?)", [(n,) for n, _, _ in added])
    db.executemany("INSERT OR REPLACE INTO endings VALUES (?, ?, ?, ?)", changes.endings)
    _count(db, len(added), sum(document.length for _, _, document in added))


def _remove(db: apsw.Connection, ids: list[str]) -> None:
    listed = (json.dumps(ids),)
    db.execute(f"DELETE FROM endings WHERE cause IN {_LISTED}", listed)
    query = f"DELETE FROM documents WHERE id IN {_LISTED} RETURNING n, length"
    if gone := list(db.execute(query, listed)):
        keys = [n for n, _ in gone]
        forget = "INSERT INTO words (words, rowid, terms) SELECT 'delete', n, terms FROM texts"
        db.execute(f"{forget} WHERE n IN {_LISTED}", (json.dumps(keys),))
        for table in ("texts", "passages", "unembedded"):
            db.execute(f"DELETE FROM {table} WHERE n IN {_LISTED}", (json.dumps(keys),))
        signs.remove(db, keys)
        _count(db, -len(gone), -sum(length for _, length in gone))
        db.execute("UPDATE meta SET scrub_due = scrub_due + 1")


def _count(db: apsw.Connection, documents: int, length: int) -> None:
    query = "UPDATE meta SET documents = documents + ?, length = length + ?"
    db.execute(query, (documents, length))
