"""Changes to the team index. Each runs inside `Server.writing`."""

from collections.abc import Mapping
from itertools import accumulate
from typing import Any

import numpy as np

from gitsentry.brain.entry import canonical
from gitsentry.memory.index.document import Changes, Document
from gitsentry.memory.team import schema
from gitsentry.memory.team.server import Connection

_TSVECTOR_BYTES = 500_000  # PostgreSQL allows a megabyte, with its own overhead
_COUNT = """
WITH chosen AS (SELECT words, length FROM documents WHERE {which}),
totals AS (
    UPDATE meta SET documents = documents + {sign} * (SELECT count(*) FROM chosen),
        length = length + {sign} * (SELECT coalesce(sum(length), 0) FROM chosen))
INSERT INTO vocabulary
SELECT term, {sign} * count(*) FROM chosen, unnest(tsvector_to_array(words)) term GROUP BY term
ON CONFLICT (term) DO UPDATE SET holders = vocabulary.holders + excluded.holders
"""
_BY_ID = "repository = %s AND id = ANY(%s)"


def apply(db: Connection, repository: str, changes: Changes) -> None:
    """Clones publish the same records, some of them late: what was erased must stay so."""
    if erased := changes.erased:
        query = "INSERT INTO erased SELECT %s, unnest(%s::text[]) ON CONFLICT DO NOTHING"
        db.execute(query, (repository, erased))
        db.execute(
            "DELETE FROM endings WHERE repository = %s AND cause = ANY(%s)", (repository, erased)
        )
        remove(db, _BY_ID, repository, erased)
    ids = (repository, changes.arrived)
    gone = {id for (id,) in db.execute(f"SELECT id FROM erased WHERE {_BY_ID}", ids)}
    held = dict[str, int](
        db.execute(f"SELECT id, clock FROM documents WHERE {_BY_ID}", ids).fetchall()
    )
    # Of two records with one id, the catalog keeps the earlier.
    new = {
        document.id: (record, document)
        for _, record, document in changes.added
        if document.id not in gone and document.clock < held.get(document.id, 1 << 62)
    }
    if replaced := sorted(new.keys() & held.keys()):
        remove(db, _BY_ID, repository, replaced)
    cursor, columns = db.cursor(), ", ".join(Document._fields)
    with cursor.copy(f"COPY documents (repository, {columns}, words) FROM STDIN") as copy:
        for _, document in new.values():
            copy.write_row((repository, *document, _tsvector(document.terms)))
    ids = (repository, list(new))
    keys = db.execute(f"SELECT n, id FROM documents WHERE {_BY_ID}", ids).fetchall()
    with cursor.copy("COPY bodies FROM STDIN") as copy:
        for key, id in keys:
            copy.write_row((key, canonical(new[id][0].as_json())))
    db.execute(_COUNT.format(which=_BY_ID, sign=1), ids)
    cursor.executemany(
        "INSERT INTO endings VALUES (%s, %s, %s, %s, %s) ON CONFLICT DO NOTHING",
        [(repository, *ending) for ending in changes.endings if ending.cause not in gone],
    )


def remove(db: Connection, which: str, *values: Any) -> None:
    db.execute(_COUNT.format(which=which, sign=-1), values)
    db.execute("DELETE FROM vocabulary WHERE holders <= 0")
    db.execute(f"DELETE FROM documents WHERE {which}", values)


def withdraw(db: Connection, repository: str) -> None:
    remove(db, "repository = %s", repository)
    for table in ("endings", "cursors"):
        db.execute(f"DELETE FROM {table} WHERE repository = %s", (repository,))
    db.execute("UPDATE meta SET model = '' WHERE NOT EXISTS (SELECT 1 FROM passages)")


def store_vectors(db: Connection, model: str, width: int, packed: Mapping[int, bytes]) -> None:
    """The first publisher's model becomes the team's. Another's vectors are not stored."""
    if db.execute("UPDATE meta SET model = %s WHERE model = ''", (model,)).rowcount:
        db.execute(schema.graph(width))
    query = """SELECT n FROM documents d WHERE n = ANY(%s) AND (SELECT model FROM meta) = %s
    AND NOT EXISTS (SELECT 1 FROM passages p WHERE p.n = d.n)"""
    keys = db.execute(query, (list(packed), model)).fetchall()
    with db.cursor().copy("COPY passages FROM STDIN") as copy:
        for (key,) in keys:
            for part, row in enumerate(np.frombuffer(packed[key], np.int8).reshape(-1, width)):
                copy.write_row((key, part, row.tobytes(), str(row.tolist())))


def lexeme(term: str) -> str:
    return f"'{term}'"  # a term holds no quote or backslash


def _tsvector(terms: str) -> str:
    distinct = list(map(lexeme, dict.fromkeys(terms.split())))
    sizes = accumulate(len(term.encode()) + 4 for term in distinct)
    return " ".join(t for t, size in zip(distinct, sizes, strict=True) if size < _TSVECTOR_BYTES)
