"""The connection to the team's PostgreSQL server."""

from collections.abc import Iterator
from contextlib import contextmanager
from threading import RLock
from typing import Any, TypeAlias

from gitsentry.base.errors import SentryError
from gitsentry.base.text import one_line
from gitsentry.memory.team import schema

try:
    import psycopg
    from psycopg.conninfo import conninfo_to_dict
except ImportError:
    raise SentryError(
        "the team index needs psycopg", "Install gitsentry with its `team` extra."
    ) from None

Connection: TypeAlias = psycopg.Connection[tuple[Any, ...]]
_DEFAULTS = {
    "connect_timeout": "5",
    "keepalives_idle": "15",
    "tcp_user_timeout": "30000",
    "application_name": "gitsentry",
}
# Supabase keeps pgvector in `extensions`.
_SESSION = f"""
SET search_path = {schema.NAME}, public, extensions; SET client_encoding = 'UTF8';
SET statement_timeout = '120s'; SET idle_in_transaction_session_timeout = '120s'; SET jit = off;
SET hnsw.iterative_scan = relaxed_order; SET hnsw.ef_search = 320"""
_WRITE_LOCK = int.from_bytes(b"gitsntry")
_TRY_LATER = "Local search is unaffected, and publishing catches up later."
_REMEDIES = {  # by SQLSTATE
    # No such extension; the same before PostgreSQL 15; a pgvector that has no `halfvec`.
    **dict.fromkeys(("0A000", "58P01", "42704"), "Install pgvector 0.8 or newer on the server."),
    "42501": "Have the server's owner connect first, and grant you the schema " + schema.NAME + ".",
}


def parameters(url: str) -> dict[str, Any]:
    try:
        return conninfo_to_dict(url)
    except psycopg.Error:  # its message quotes the URL, password and all
        raise SentryError(
            "`team.url` is not a PostgreSQL URL", "Write it as postgresql://USER@HOST/DATABASE."
        ) from None


class Server:
    """Connects on first use, and again after the connection is lost."""

    def __init__(self, url: str) -> None:
        self._parameters: dict[str, Any] = _DEFAULTS | parameters(url)
        self._connection: Connection | None = None
        self._guard = RLock()
        host, database = (self._parameters.get(name, "") for name in ("host", "dbname"))
        self.label = f"{host or 'localhost'}/{database}"

    def rows(self, query: str, *values: Any) -> list[tuple[Any, ...]]:
        with self._reporting():
            reused = self._connection
            try:
                return self._connected().execute(query, values).fetchall()
            except psycopg.OperationalError:
                if not (reused and reused.broken):
                    raise
                return self._connected().execute(query, values).fetchall()

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """A transaction. Writers take turns, since they all change the vocabulary."""
        with self._reporting(), _exclusive(db := self._connected()):
            yield db

    def analyze(self) -> None:
        """After a large load, until autovacuum comes by, searches would be planned for no rows."""
        with self._reporting():
            self._connected().execute("ANALYZE documents, passages, bodies, endings, vocabulary")

    def close(self) -> None:
        with self._guard:
            if self._connection:
                self._connection.close()

    def __del__(self) -> None:
        if "_guard" in vars(self):
            self.close()

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        with self._guard:
            try:
                yield
            except psycopg.Error as error:
                self.close()
                raise SentryError(
                    f"the team index at {self.label} failed: {one_line(str(error), 200)}",
                    _REMEDIES.get(error.sqlstate or "", _TRY_LATER),
                ) from None

    def _connected(self) -> Connection:
        if self._connection is None or self._connection.closed:
            # Unprepared, so that each search is planned for its own terms and filters.
            db = psycopg.connect(**self._parameters, autocommit=True, prepare_threshold=None)
            self._connection = db
            db.execute(_SESSION)
            if not _has_tables(db):
                with _exclusive(db):
                    if not _has_tables(db):
                        db.execute("CREATE EXTENSION IF NOT EXISTS vector SCHEMA public")
                        db.execute(schema.TABLES)
        return self._connection


@contextmanager
def _exclusive(db: Connection) -> Iterator[None]:
    with db.transaction():
        db.execute("SELECT pg_advisory_xact_lock(%s)", (_WRITE_LOCK,))
        yield


def _has_tables(db: Connection) -> bool:
    query = "SELECT 1 FROM pg_tables WHERE schemaname = %s AND tablename = 'meta'"
    return bool(db.execute(query, (schema.NAME,)).fetchall())
