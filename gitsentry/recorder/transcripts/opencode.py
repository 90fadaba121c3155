"""OpenCode: every session in one SQLite database, which is only ever opened to read."""

import json
import os
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from typing import Any

import apsw

from gitsentry.recorder.model import Usage
from gitsentry.recorder.transcripts.entries import (
    Compacted,
    Entry,
    Heard,
    Json,
    Place,
    Request,
    Response,
    Result,
    Source,
    Unknown,
    moment,
    root_of,
    string,
    table,
    tables,
)
from gitsentry.recorder.usage import count

_ROUTINE = ("system", "synthetic", "shell", "agent-switched", "model-switched")
_FAMILY = """
WITH RECURSIVE family(id) AS (
    SELECT ? UNION SELECT s.id FROM {} s JOIN family ON s.parent_id = family.id)
SELECT id FROM family"""


def live(session: str, transcript: str, agent: str, *, subagents: bool) -> list[Source]:
    """Its hooks name no file."""
    for path in [transcript] if transcript else _databases():
        with suppress(OSError), _opened(path) as db:
            for name in _session_tables(db):
                if db.execute(f"SELECT 1 FROM {name} WHERE id = ?", (session,)).get:
                    main = Source("opencode", session, path)
                    return _family(db, name, main) if subagents or agent else [main]
    return []


def find(roots: Sequence[str]) -> Iterator[Source]:
    for path in _databases():
        found: dict[tuple[str, str], Source] = {}
        with suppress(OSError), _opened(path) as db:
            for name in _session_tables(db):
                query = f"SELECT id, directory, time_created FROM {name} WHERE parent_id IS NULL"
                for id, cwd, created in list(db.execute(query)):
                    if root_of(string(cwd), roots):
                        main = Source("opencode", id, path, "", cwd, moment(created))
                        found |= {(id, one.agent): one for one in _family(db, name, main)}
        yield from found.values()


def read(source: Source, place: Place, until: int | None = None) -> Iterator[Entry]:
    """Rows change until their response ends, so the latest response is read again each time."""
    with _opened(source.path) as db:
        for id, role, created, data, parts in _messages(db, source, place.get("created", 0)):
            time = moment(created)
            if role == "user":
                texts = [part for part in parts if part.get("type") == "text"] or [data]
                typed = [part for part in texts if not part.get("synthetic")]
                yield Heard(time, _text(texts), "" if source.agent else _text(typed))
            elif role == "assistant":
                yield from _response(id, time, data, parts)
                if data.get("summary") is True and not source.agent:
                    yield from _compacted(id, place)
                place["created"] = created
            elif role == "compaction":
                yield from _compacted(id, place)
            elif role not in _ROUTINE:
                yield Unknown()


def _compacted(id: str, place: Place) -> Iterator[Entry]:
    if place.get("compacted") != id:
        place["compacted"] = id
        yield Compacted()


def _messages(
    db: apsw.Connection, source: Source, since: int
) -> Iterator[tuple[str, str, int, Json, list[Json]]]:
    """Version 2 keeps a message's parts inside it, and leaves migrated rows in the old tables."""
    thread = source.agent or source.session
    rest = "WHERE session_id = ? AND time_created >= ? ORDER BY time_created, id"
    spoken = "SELECT 1 FROM session_message WHERE session_id = ? AND type = 'assistant' LIMIT 1"
    if db.table_exists(None, "session_message") and db.execute(spoken, (thread,)).get:
        query = f"SELECT id, type, time_created, data FROM session_message {rest}"
        for id, role, created, text in db.execute(query, (thread, since)):
            yield id, role, created, (data := _parse(text)), tables(data.get("content"))
    elif db.table_exists(None, "message"):
        query = f"SELECT id, time_created, data FROM message {rest}"
        for id, created, text in db.execute(query, (thread, since)):
            rows = db.execute("SELECT data FROM part WHERE message_id = ? ORDER BY id", (id,))
            data = _parse(text)
            yield id, string(data.get("role")), created, data, [_parse(part) for (part,) in rows]


def _response(id: str, time: str, data: Json, parts: list[Json]) -> Iterator[Entry]:
    model = string(data.get("modelID") or table(data.get("model")).get("id"))
    calls = [
        (string(part.get("callID") or part.get("id")), part, table(part.get("state")))
        for part in parts
        if part.get("type") == "tool"
    ]
    requests = [
        Request(call, string(part.get("tool") or part.get("name")), state.get("input"))
        for call, part, state in calls
    ]
    text = "" if data.get("summary") else _text([p for p in parts if p.get("type") == "text"])
    yield Response(id, time, model, _usage(table(data.get("tokens"))), text, requests)
    for call, _, state in calls:
        if (status := state.get("status")) in ("completed", "error"):
            output = state.get("output") or state.get("error") or state.get("content")
            failed = status == "error" or bool(table(state.get("metadata")).get("exit"))
            yield Result(call, moment(table(state.get("time")).get("end") or time), output, failed)


def _usage(tokens: Json) -> Usage:
    cache, received = table(tokens.get("cache")), count(tokens.get("output"))
    sent, read, written = map(count, (tokens.get("input"), cache.get("read"), cache.get("write")))
    # Only some versions count reasoning in the output. Their total shows it.
    if count(tokens.get("total")) != sent + received + read + written:
        received += count(tokens.get("reasoning"))
    return Usage(sent, received, read, written)


def _text(parts: list[Json]) -> str:
    return "\n".join(filter(None, (string(part.get("text")) for part in parts))).strip()


def _parse(text: Any) -> Json:
    try:
        return table(json.loads(text))
    except (ValueError, TypeError, RecursionError):
        return {}


def _databases() -> list[str]:
    """One for each release channel."""
    data = os.environ.get("XDG_DATA_HOME") or os.path.expanduser("~/.local/share")
    folder = os.path.join(data, "opencode")
    names = sorted(os.listdir(folder), key=len) if os.path.isdir(folder) else []
    names = [name for name in names if name.startswith("opencode") and name.endswith(".db")]
    chosen = os.environ.get("OPENCODE_DB")
    return [os.path.join(folder, name) for name in ([chosen] if chosen else names)]


@contextmanager
def _opened(path: str) -> Iterator[apsw.Connection]:
    """Its faults must not pass for those of the recorder's own database."""
    try:
        with closing(apsw.Connection(path, flags=apsw.SQLITE_OPEN_READONLY)) as db:
            db.set_busy_timeout(2000)
            yield db
    except apsw.Error as error:
        raise OSError(f"{path} cannot be read: {error}") from None


def _session_tables(db: apsw.Connection) -> list[str]:
    return [name for name in ("session_v2", "session") if db.table_exists(None, name)]


def _family(db: apsw.Connection, name: str, main: Source) -> list[Source]:
    ids = (id for (id,) in db.execute(_FAMILY.format(name), (main.session,)))
    return [main if id == main.session else main._replace(agent=id) for id in ids]
