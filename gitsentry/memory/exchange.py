"""Moving records out of a brain and into one, with nothing lost and nothing doubled."""

import json
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from hashlib import sha256
from typing import Any, NamedTuple, TextIO

import apsw

from gitsentry.base import disk
from gitsentry.base.dates import boundary
from gitsentry.base.errors import SentryError
from gitsentry.base.plain import plain
from gitsentry.brain.entry import MAX_LINE, canonical
from gitsentry.brain.kinds import for_team, kinds_with, named_kinds
from gitsentry.brain.ledger import MAX_DEPTH, MAX_ID
from gitsentry.brain.record import Record
from gitsentry.memory.links import links
from gitsentry.memory.renames import track
from gitsentry.memory.sources.git_log import read_git_log
from gitsentry.memory.sources.json_records import read_json
from gitsentry.memory.sources.notes import read_notes
from gitsentry.memory.terms import listed
from gitsentry.project import Project

BATCH = 4000
BATCH_BYTES = 4 << 20
MAX_RECORD = MAX_LINE - 4096  # the rest is for the chain's own fields
NOTE_SUFFIXES = (".md", ".markdown", ".mdc", ".txt")
# These give orders to the brain that wrote them. From a file they would destroy records.
CONTROL_KINDS = kinds_with(control=True)
_HIDING = {"retraction": "ids", "retirement": "supersedes"}
_STAGE = """
PRAGMA journal_mode = OFF;
CREATE TABLE staged (id BLOB UNIQUE, time TEXT, place TEXT, body BLOB);
"""
Progress = Callable[[int, int], None]


class Imported(NamedTuple):
    imported: int = 0
    skipped: int = 0  # here already, or twice in the source
    erased: int = 0  # erased here, so not brought back
    refused: int = 0  # orders to erase, or to hide records that the source does not hold


def export_records(
    project: Project, *, kinds: Sequence[str] = (), since: str = "", team: bool = False
) -> Iterator[dict[str, Any]]:
    """Every record that still has its body, oldest first; hidden and superseded ones too."""
    records, kinds, since = project.catalog.all(), named_kinds(kinds), boundary(since)
    for record in filter(None, map(for_team, records)) if team else records:
        wanted = record.kind in kinds if kinds else True
        if wanted and record.kind not in CONTROL_KINDS and record.time >= since:
            yield plain(record)


def import_file(
    project: Project, path: str, *, format: str = "", progress: Progress | None = None
) -> Imported:
    """JSON lines, a JSON array or Markdown notes; `-` is standard input.

    `format` is json or markdown, and by default follows the file's name. A folder gives its notes.
    """
    try:
        return import_records(project, _read(project, os.fspath(path), format), progress)
    except UnicodeDecodeError:
        raise SentryError(f"{path} is not UTF-8 text", "Save it as UTF-8.") from None


def import_git_log(
    project: Project,
    revisions: str = "HEAD",
    *,
    limit: int | None = None,
    progress: Progress | None = None,
) -> Imported:
    result = import_records(project, read_git_log(project.repo, revisions, limit), progress)
    track(project, deep=True)
    return result


def import_records(
    project: Project, source: Iterable[tuple[str, Record]], progress: Progress | None = None
) -> Imported:
    """Check all of the source, then store what is new, in order of time.

    Records wait in a nameless temporary database, so that memory stays flat.
    """
    with closing(apsw.Connection("")) as stage:
        stage.execute(_STAGE).fetchall()
        try:
            with stage:
                twice, refused = _stage(project, stage, source)
            with disk.locked(project.path("import.lock"), timeout=3600), stage:
                refused += _confine_hiding(stage)
                known, erased = _drop_known(project, stage)
                total = _store(project, stage, progress)
        except apsw.FullError:
            raise SentryError("the disk is full", "Free some space and try again.") from None
    if total:
        links(project).refresh()  # here, so that the next hook does not have to
        project.maintain_soon()
    return Imported(total, twice + known, erased, refused)


def _read(project: Project, path: str, format: str) -> Iterator[tuple[str, Record]]:
    if os.path.isdir(path):
        for folder, below, names in os.walk(path):
            below[:] = sorted(n for n in below if n[0] != "." and n != "node_modules")
            for name in sorted(n for n in names if n.lower().endswith(NOTE_SUFFIXES[:-1])):
                if not os.path.islink(file := os.path.join(folder, name)):
                    yield from _read(project, file, "markdown")
        return
    label = "standard input" if path == "-" else path
    source = sys.stdin.fileno() if path == "-" else path
    with open(source, encoding="utf-8-sig", closefd=path != "-") as stream:
        notes = format == "markdown" or (not format and path.lower().endswith(NOTE_SUFFIXES))
        try:
            for place, record in _notes(project, stream) if notes else read_json(stream):
                yield f"{label}, {place}", record
        except SentryError as error:
            raise SentryError(f"{label}, {error.cause}", _undone(error.remedy)) from None


def _notes(project: Project, stream: TextIO) -> Iterator[tuple[str, Record]]:
    text = stream.read(16 << 20)
    if stream.read(1):
        raise SentryError("a notes file is limited to 16 MB", "Split it.")
    return read_notes(text, None if project.is_global else project.repo.root)


def _undone(remedy: str) -> str:
    return f"{remedy} Nothing was imported.".strip()


def _stage(
    project: Project, stage: apsw.Connection, source: Iterable[tuple[str, Record]]
) -> tuple[int, int]:
    twice = refused = 0
    for place, record in source:
        if record.kind in CONTROL_KINDS:
            refused += 1
            continue
        try:
            id, body = _checked(project, record)
        except SentryError as error:
            raise SentryError(f"{place}: {error.cause}", _undone(error.remedy)) from None
        row = (_raw(id), record.time or "undated", ascii(place)[1:-1], body)
        stage.execute("INSERT OR IGNORE INTO staged VALUES (?, ?, ?, ?)", row)
        if not stage.changes():
            earlier = stage.execute("SELECT body FROM staged WHERE id = ?", row[:1]).get
            _same(project, place, record, json.loads(earlier).get("text", ""), "an earlier line")
            twice += 1
    return twice, refused


def _checked(project: Project, record: Record) -> tuple[str, bytes]:
    """Refuse now what the ledger would refuse halfway through."""
    if _deeper(record.data, MAX_DEPTH - 2):
        raise SentryError(f"the record is nested deeper than the limit of {MAX_DEPTH - 2}")
    try:
        body = canonical(record.body())
    except ValueError:
        raise SentryError("the record holds NaN or Infinity, which JSON does not allow") from None
    if len(body) > MAX_RECORD or (
        len(body) > 1 << 16 and len(_redacted(project, body)) > MAX_RECORD
    ):
        raise SentryError("the record is larger than the limit of 1 MB", "Split it.")
    if not record.id:
        # The same content gets the same id anywhere. A secret must not be guessable from it.
        content = _redacted(project, canonical(record._replace(text="").body()), record.text)
        return sha256(content).hexdigest()[:16], body
    if len(record.id) > MAX_ID:
        raise SentryError(f"the id is longer than the limit of {MAX_ID} characters")
    if project.redact(record.id) != record.id:
        raise SentryError("the id looks like a secret", "Give the record another.")
    return record.id, body


def _redacted(project: Project, body: bytes, text: str = "") -> bytes:
    return _raw(project.redact(f"{text}\n{body.decode()}"))


def _deeper(value: object, depth: int) -> bool:
    if not value or not isinstance(value, dict | list):
        return False
    items = value.values() if isinstance(value, dict) else value
    return depth == 0 or any(_deeper(item, depth - 1) for item in items)


def _same(project: Project, place: str, record: Record, other_text: str, holder: str) -> None:
    if (
        record.id
        and record.text != other_text
        and project.redact(record.text) != project.redact(other_text)
    ):
        raise SentryError(
            f"{place}: {holder} has the id {record.id!r} with another text",
            _undone("Records never change: give this one a new id, or none."),
        )


def _confine_hiding(stage: apsw.Connection) -> int:
    """A source may hide only records that it holds itself."""
    refused = 0
    for kind, field in _HIDING.items():
        query = "SELECT id, body FROM staged WHERE instr(body, ?)"
        for id, body in list(stage.execute(query, (f'"kind":"{kind}"'.encode(),))):
            if (record := _record(id, body)).kind != kind:
                continue
            named, query = listed(record.data, field), "SELECT 1 FROM staged WHERE id = ?"
            held = [name for name in named if stage.execute(query, (_raw(name),)).get]
            if not held:
                stage.execute("DELETE FROM staged WHERE id = ?", (id,))
                refused += 1
            elif len(held) < len(named):
                confined = canonical(record._replace(data={**record.data, field: held}).body())
                stage.execute("UPDATE staged SET body = ? WHERE id = ?", (confined, id))
    return refused


def _drop_known(project: Project, stage: apsw.Connection) -> tuple[int, int]:
    known = erased = after = 0
    if not project.store.exists:
        return 0, 0
    orders = project.catalog.find(kinds=["erasure"])
    doomed = {id for order in orders for id in listed(order.data, "ids")}
    query = "SELECT rowid, id, place, body FROM staged WHERE rowid > ? ORDER BY rowid LIMIT 200"
    while rows := list(stage.execute(query, (after,))):
        after = rows[-1][0]
        stored = project.catalog.get_many(_name(row[1]) for row in rows)
        for number, id, place, body in rows:
            if _name(id) in doomed:
                erased += 1
            elif found := stored.get(_name(id)):
                _same(project, place, _record(id, body), found.text, "the brain")
                known += 1
            else:
                continue
            stage.execute("DELETE FROM staged WHERE rowid = ?", (number,))
    return known, erased


def _store(project: Project, stage: apsw.Connection, progress: Progress | None) -> int:
    total: int = stage.execute("SELECT count(*) FROM staged").get
    batch, size = list[Record](), 0
    rows = stage.execute("SELECT id, body FROM staged ORDER BY time, rowid")
    for done, (id, body) in enumerate(rows, 1):
        batch.append(_record(id, body))
        size += len(body)
        if len(batch) == BATCH or size > BATCH_BYTES or done == total:
            project.ledger.extend(batch)
            batch, size = [], 0
            if progress:
                progress(done, total)
    return total


def _record(id: bytes, body: bytes) -> Record:
    return Record.from_body(json.loads(body), _name(id), "", 0, 0)


def _raw(text: str) -> bytes:
    return text.encode("utf-8", "surrogatepass")


def _name(raw: bytes) -> str:
    return raw.decode("utf-8", "surrogatepass")
