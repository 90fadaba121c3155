"""What hooks leave undone: unread transcript, summaries of sessions that died, old text."""

import json
import os
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

import apsw

from gitsentry.base import clock, disk
from gitsentry.brain.cache import drop_old_pages
from gitsentry.project import Project
from gitsentry.recorder import following, read, store
from gitsentry.recorder.breaker import status
from gitsentry.recorder.filing import file_summary
from gitsentry.recorder.following import cursor_name
from gitsentry.recorder.settings import KEEP_BODIES
from gitsentry.recorder.tape import Tape, edit
from gitsentry.recorder.transcripts import lines
from gitsentry.recorder.transcripts.entries import Source
from gitsentry.recorder.transcripts.hosts import HOSTS, format_of

QUIET = 3600  # a session that has been silent for this long is summarised as it stands
RECENT = 30 * 86400  # clients delete their transcripts after about this long
_WITH_TEXT = ("turns", "calls", "prompts")
_SAID = {"input", "output", "error", "command", "text", "last_message", "last_trip", "trip"}


def maintain(project: Project) -> None:
    if not store.exists(project):
        return
    catch_up(project)
    query = (
        "SELECT id FROM sessions WHERE NOT state ->> 'filed' AND (last < ? OR state ->> 'ended')"
    )
    for (session,) in store.rows(project, query, (clock.iso(time.time() - QUIET),)):
        file_summary(project, session)
    expire(project)
    store.drop_set_aside(project, project.settings.get(KEEP_BODIES))
    if (fault := project.faults().get(store.FAULT)) and clock.epoch(
        fault["time"]
    ) < time.time() - 86400:
        project.clear_fault(store.FAULT)
    for path in status.marker_files(project):
        if disk.stamp(path) and os.path.getmtime(path) < time.time() - 2 * RECENT:
            disk.remove(path)


def catch_up(project: Project) -> None:
    """Read what hooks skipped, and what a client wrote after its last hook."""
    cursors = store.rows(project, "SELECT session, path, stop, place ->> 'offset' FROM cursors")
    reached = {(session, name): at for session, name, stop, at in cursors if stop == following.LIVE}
    unread = [
        (Source("claude", session, json.loads(name)), stop)
        for session, name, stop, _ in cursors
        if stop != following.LIVE
    ]
    for recent in read.sessions(project, since=clock.iso(time.time() - RECENT), hooked=True):
        if recent.transcript and recent.host in HOSTS:
            sources = format_of(recent.host).live(recent.id, recent.transcript, "", subagents=True)
            unread += (
                (source, following.LIVE)
                for source in sources
                if lines.size(source.path) != reached.get((recent.id, cursor_name(source)), 0)
            )
    for source, stop in unread:
        # A piece at a time, with a pause in which a waiting hook gets the lock.
        with suppress(OSError):
            while edit(project, source.session, partial(_read_some, project, source, stop)):
                time.sleep(0.002)


def _read_some(project: Project, source: Source, stop: int, tape: Tape) -> bool:
    if stop and source.path != tape.state.get("transcript"):
        name = os.path.basename(source.path).removesuffix(".jsonl")
        source = source._replace(agent=name.removeprefix("agent-"))
    return following.Cursor(project, tape, source, stop).read(following.BACKLOG)


def expire(project: Project) -> None:
    cutoff = clock.iso(max(0.0, time.time() - project.settings.get(KEEP_BODIES)))

    def work(db: apsw.Connection) -> bool:
        # The rates of past days and the cursors of deleted transcripts are of no more use.
        today = f'rates ["{clock.iso()[:10]}'
        db.execute("DELETE FROM notes WHERE key > 'rates ' AND key < ?", (today,))
        for (path,) in list(db.execute("SELECT DISTINCT path FROM cursors")):
            if not os.path.exists(json.loads(path).partition(following.AGENT)[0]):
                db.execute("DELETE FROM cursors WHERE path = ?", (path,))
        # The text of an imported session is kept for as long, from its import.
        kept = "SELECT id FROM sessions WHERE state ->> 'imported' > ?1"
        old = f"time <= ?1 AND session NOT IN ({kept})"
        return _drop_text(db, old, "last <= ?", cutoff)

    if store.change(project, work):
        store.use(project, drop_old_pages)


def expire_daily(project: Project) -> None:
    """For programs, whose store may have no hook to start its maintenance."""
    today = clock.iso()[:10]
    if (last := store.use(project, lambda db: store.note(db, "maintained"))) != today:
        store.change(project, lambda db: store.set_note(db, "maintained", today))
        if last:
            project.maintain_soon()


def forget_text(project: Project, session: str) -> None:
    """Erase a session's prompts, replies, commands and outputs now."""
    catch_up(project)

    def work(db: apsw.Connection) -> None:
        _drop_text(db, "session = ?", "id = ?", session)
        db.execute(
            """UPDATE sessions SET state = json_replace(
            state, '$.last_trip', '', '$.trip.reason', '') WHERE id = ?""",
            (session,),
        )

    store.change(project, work)
    store.use(project, drop_old_pages)


def forget_quotes(project: Project, struck: Callable[[Any], Any], session: str = "") -> None:
    """Replace each JSON value that holds text by what `struck` leaves, in one session or all."""
    if not store.exists(project):
        return
    catch_up(project)
    places = [(table, "n", "body", "session") for table in _WITH_TEXT]
    places += [("sessions", "id", "state", "id"), ("cursors", "place", "place", "session")]

    def bare(fields: dict[str, Any]) -> dict[str, Any]:
        return fields | {name: struck(fields[name]) for name in fields.keys() & _SAID}

    def work(db: apsw.Connection) -> bool:
        before = db.total_changes()
        for table, key, column, owner in places:
            chosen = f"{column} IS NOT NULL AND ? IN ('', {owner})"
            rows = db.execute(f"SELECT {key}, {column} FROM {table} WHERE {chosen}", (session,))
            values = ((name, json.loads(text)) for name, text in rows)
            changed = [(json.dumps(left), n) for n, old in values if (left := bare(old)) != old]
            db.executemany(f"UPDATE {table} SET {column} = ? WHERE {key} = ?", changed)
        return db.total_changes() > before

    if store.change(project, work):
        store.use(project, drop_old_pages)


def _drop_text(db: apsw.Connection, rows: str, sessions: str, value: str) -> bool:
    before = db.total_changes()
    for table in _WITH_TEXT:
        db.execute(f"UPDATE {table} SET body = NULL WHERE {rows} AND body IS NOT NULL", (value,))
    db.execute(
        f"""UPDATE cursors SET place = json_remove(place, '$.input', '$.output')
        WHERE (place ->> 'input' != '' OR place ->> 'output' != '')
        AND session IN (SELECT id FROM sessions WHERE {sessions});
        UPDATE sessions SET state = json_remove(state, '$.last_message')
        WHERE {sessions} AND state ->> 'last_message' != ''""",
        (value, value),
    )
    return db.total_changes() > before
