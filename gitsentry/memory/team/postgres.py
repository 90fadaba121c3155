"""The index in PostgreSQL: full-text search for terms, pgvector's HNSW for meaning."""

import json
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from gitsentry.brain.kinds import for_team
from gitsentry.brain.record import Record
from gitsentry.memory.embedding.base import Vectors
from gitsentry.memory.index.base import Candidate, Cursor, Found, Statistics
from gitsentry.memory.index.document import Changes, document, storable
from gitsentry.memory.index.filters import Dialect, Filter, condition
from gitsentry.memory.team import schema, writes
from gitsentry.memory.team.server import Server

_POSTGRES = Dialect("%s", "strpos", " AND e.repository = d.repository")
_SHORTLIST = 4  # times the number wanted
_CURSOR = "SELECT generation, arrival FROM cursors WHERE repository = %s AND generation = %s"


class TeamIndex:
    """Reads every repository. Writes as `repository`, from the catalog of one `generation`."""

    def __init__(
        self,
        server: Server,
        repository: str = "",
        generation: str = "",
        shown: Callable[[Record], Record | None] = for_team,
    ) -> None:
        self._shown = shown
        self.server = server
        self._repository = storable(repository)
        self._publisher = (self._repository, generation)

    def cursor(self) -> Cursor:
        return Cursor(*next(iter(self.server.rows(_CURSOR, *self._publisher)), ()))

    def apply(self, changes: Changes, before: Cursor, after: Cursor) -> None:
        shown = ((n, self._shown(record)) for n, record, _ in changes.added)
        changes = changes._replace(added=[(n, r, document(r)) for n, r in shown if r])
        with self.server.writing() as db:
            if Cursor(*db.execute(_CURSOR, self._publisher).fetchone() or ()) == before:
                writes.apply(db, self._repository, changes)
                db.execute(
                    """INSERT INTO cursors VALUES (%s, %s, %s) ON CONFLICT (repository, generation)
                    DO UPDATE SET arrival = excluded.arrival""",
                    (self._repository, *after),
                )

    def withdraw(self) -> None:
        with self.server.writing() as db:
            writes.withdraw(db, self._repository)

    def model(self) -> str:
        return str(self.server.rows("SELECT model FROM meta")[0][0])

    def unembedded(self) -> dict[str, int]:
        """The id and key of each of this repository's records that has no vector."""
        query = """SELECT id, n FROM documents d WHERE repository = %s
        AND NOT EXISTS (SELECT 1 FROM passages p WHERE p.n = d.n)"""
        return dict(self.server.rows(query, self._repository))

    def store_vectors(self, model: str, width: int, packed: Mapping[int, bytes]) -> None:
        with self.server.writing() as db:
            writes.store_vectors(db, model, width, packed)

    def repositories(self) -> dict[str, tuple[int, int]]:
        """For each, how many records it has here, and how many of them are embedded."""
        query = """SELECT repository, count(*), count(p.n) FROM documents d
        LEFT JOIN passages p ON p.n = d.n AND part = 0 GROUP BY 1 ORDER BY 1"""
        return {name: (records, embedded) for name, records, embedded in self.server.rows(query)}

    def statistics(self, terms: Sequence[str]) -> Statistics:
        query = """SELECT documents, length,
        (SELECT json_object_agg(term, holders) FROM vocabulary WHERE term = ANY(%s)) FROM meta"""
        documents, length, frequencies = self.server.rows(query, list(terms))[0]
        return Statistics(documents, length, frequencies or {})

    def matching(
        self, needed: Sequence[str], weights: Mapping[str, float], wanted: Filter, limit: int
    ) -> list[int]:
        # BM25 as it is when each term occurs once. PostgreSQL's own ranks know no frequencies.
        total = " + ".join(["(words @@ %s::tsquery)::int * %s::float8"] * len(weights))
        average = "(SELECT (length + 1)::float8 / (documents + 1) FROM meta)"
        order = f"({total}) / (1.3 + 0.9::float8 * length / {average}) DESC, "
        pairs = [
            value for term, weight in weights.items() for value in (writes.lexeme(term), weight)
        ]
        return self._search(" | ".join(map(writes.lexeme, needed)), wanted, limit, order, *pairs)

    def starting_with(self, prefixes: Sequence[str], wanted: Filter, limit: int) -> list[int]:
        return self._search(
            " | ".join(f"{writes.lexeme(p)}:*" for p in prefixes), wanted, limit, ""
        )

    def _search(self, match: str, wanted: Filter, limit: int, order: str, *terms: Any) -> list[int]:
        where, values = condition(wanted, _POSTGRES)
        query = f"""SELECT n FROM documents d WHERE words @@ %s::tsquery AND {where}
        ORDER BY {order}n + 0 DESC LIMIT %s"""  # `+ 0` keeps the planner from walking the keys
        return self._keys(query, match, *values, *terms, limit)

    def nearest(self, model: str, vector: Vectors, wanted: Filter, limit: int) -> list[int]:
        if self.model() != model:
            return []
        where, values = condition(wanted, _POSTGRES)
        stored, asked = (schema.signs(side, len(vector)) for side in ("p.vector", "%s::halfvec"))
        literal = str([round(value, 5) for value in vector.tolist()])

        def best(order: str) -> list[int]:
            query = f"""SELECT n FROM (
                SELECT p.n, p.vector FROM passages p JOIN documents d ON d.n = p.n WHERE {where}
                ORDER BY {order} LIMIT %s) shortlist
            GROUP BY n ORDER BY min(vector <=> %s::halfvec), n DESC LIMIT %s"""
            return self._keys(query, *values, literal, limit * _SHORTLIST, literal, limit)

        found = best(f"{stored} <~> {asked}")
        # The graph search gives up before it reaches the few records that a narrow filter allows.
        return best("p.vector <=> %s::halfvec") if len(found) < limit else found

    def around(self, keys: Sequence[int], span: int, wanted: Filter) -> list[list[int]]:
        where, values = condition(wanted, _POSTGRES)
        side = f"""ARRAY(SELECT d.n FROM documents d
            WHERE d.repository = s.repository AND d.session = s.session AND d.session != ''
            AND {where} AND (d.time, d.clock) {{0}} (s.time, s.clock)
            ORDER BY d.time {{1}}, d.clock {{1}} LIMIT {span})"""
        query = f"""SELECT {side.format("<", "DESC")}, s.n, {side.format(">", "ASC")}
        FROM documents s WHERE s.n = ANY(%s) AND s.session != ''"""
        rows = self.server.rows(query, *values, *values, list(keys))
        return [[*before[::-1], key, *after] for before, key, after in rows]

    def candidates(self, keys: Sequence[int], model: str) -> list[Candidate]:
        query = """SELECT n, kind, time, clock,
            CASE session WHEN '' THEN '' ELSE repository || ' ' || session END,
            author, asks, dated, terms,
            coalesce((SELECT string_agg(packed, '' ORDER BY part) FROM passages p
                WHERE p.n = d.n AND (SELECT model FROM meta) = %s), '')
        FROM documents d WHERE n = ANY(%s) ORDER BY n"""
        return list(map(Candidate._make, self.server.rows(query, model, list(keys))))

    def records(self, keys: Sequence[int]) -> dict[int, Found]:
        query = """SELECT n, repository, clock, body FROM documents JOIN bodies USING (n)
        WHERE n = ANY(%s)"""
        found = {}
        for key, repository, clock, body in self.server.rows(query, list(keys)):
            fields = json.loads(body)
            record = Record.from_body(fields, fields["id"], "", 0, clock)
            found[key] = Found(record._replace(teammate=fields.get("teammate", "")), repository)
        return found

    def _keys(self, query: str, *values: Any) -> list[int]:
        return [key for (key,) in self.server.rows(query, *values)]
