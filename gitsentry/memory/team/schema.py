"""The team index's tables. Teammates upgrade at different times, so each version has a schema."""

from gitsentry.memory.index.document import Document
from gitsentry.memory.index.schema import VERSION

NAME = f"gitsentry_{VERSION}"
_TEXT = 'text COLLATE "C" NOT NULL'  # times must sort as they do in SQLite
_COLUMNS = ", ".join(
    f"{name} {'bigint' if kind is int else _TEXT}"
    for name, kind in Document.__annotations__.items()
)
TABLES = f"""
CREATE SCHEMA IF NOT EXISTS {NAME};
CREATE TABLE documents (
    n bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, repository {_TEXT}, {_COLUMNS},
    words tsvector, UNIQUE (repository, id));
CREATE INDEX ON documents USING gin (words) WITH (fastupdate = off);
CREATE INDEX ON documents (repository, session, time, clock) WHERE session != '';
CREATE INDEX ON documents (time);
CREATE TABLE bodies (n bigint PRIMARY KEY REFERENCES documents ON DELETE CASCADE, body bytea);
CREATE TABLE endings (
    repository {_TEXT}, target {_TEXT}, cause {_TEXT}, time {_TEXT}, valid_from {_TEXT},
    PRIMARY KEY (repository, target, cause));
CREATE TABLE erased (repository {_TEXT}, id {_TEXT}, PRIMARY KEY (repository, id));
CREATE TABLE vocabulary (term {_TEXT} PRIMARY KEY, holders bigint);
CREATE INDEX ON vocabulary (holders) WHERE holders <= 0;
CREATE TABLE cursors (
    repository {_TEXT}, generation {_TEXT}, arrival bigint, PRIMARY KEY (repository, generation));
CREATE TABLE passages (
    n bigint REFERENCES documents ON DELETE CASCADE, part int, packed bytea, vector halfvec,
    PRIMARY KEY (n, part));
CREATE TABLE meta (documents bigint, length bigint, model text);
INSERT INTO meta VALUES (0, 0, '');
"""


def signs(vector: str, width: int) -> str:
    """What HNSW indexes: one bit a dimension, as in the local index."""
    return f"(binary_quantize({vector})::bit({width}))"


def graph(width: int) -> str:
    return f"""DROP INDEX IF EXISTS graph;
    CREATE INDEX graph ON passages USING hnsw ({signs("vector", width)} bit_hamming_ops)"""
