"""The local index's tables. Raise VERSION when they, or the way terms are made, change."""

import os
from importlib.util import find_spec

import apsw

from gitsentry.memory.index.document import Document

VERSION = 2
SCHEMA = f"""
CREATE TABLE documents (n INTEGER PRIMARY KEY, {", ".join(Document._fields[:-1])});
CREATE TABLE texts (n INTEGER PRIMARY KEY, terms);  -- apart, so that filters read few pages
CREATE UNIQUE INDEX by_id ON documents (id);
CREATE INDEX by_session ON documents (session, time, clock) WHERE session != '';
CREATE INDEX by_time ON documents (time);
CREATE VIRTUAL TABLE words USING fts5 (
    terms, content = texts, content_rowid = n, tokenize = ascii);
CREATE VIRTUAL TABLE vocabulary USING fts5vocab (words, row);
CREATE TABLE endings (target, cause, time, valid_from, PRIMARY KEY (target, cause)) WITHOUT ROWID;
CREATE INDEX by_cause ON endings (cause);
CREATE TABLE unembedded (n INTEGER PRIMARY KEY);
CREATE TABLE passages (n INTEGER, vector BLOB);
CREATE INDEX by_document ON passages (n);
CREATE TABLE signs (block INTEGER PRIMARY KEY, keys BLOB, bits BLOB);
CREATE TABLE meta (generation, arrival, documents, length, model, width, signs_version, scrub_due);
INSERT INTO meta VALUES ('', 0, 0, 0, '', 0, random(), 0);
"""
CLEAR_VECTORS = """
DELETE FROM passages; DELETE FROM signs; UPDATE meta SET width = 0, signs_version = random();
INSERT OR IGNORE INTO unembedded SELECT n FROM documents;
"""


def prepare(db: apsw.Connection) -> None:
    # By path, since importing the package would load NumPy.
    spec = find_spec("sqlite_vec")
    if spec and spec.origin:  # without it there is no embedder either
        db.enable_load_extension(True)
        db.load_extension(os.path.join(os.path.dirname(spec.origin), "vec0"))
        db.enable_load_extension(False)
    db.pragma("cache_size", -24_000)
    db.pragma("temp_store", "memory")
