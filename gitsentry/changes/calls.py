"""What hooks note so that causes can be worked out later: between which save points a call ran."""

import json
import os
import time
from collections.abc import Iterator
from contextlib import suppress
from typing import Literal, NamedTuple

import apsw

from gitsentry.base import clock
from gitsentry.base.events import Event, Tool
from gitsentry.base.text import some
from gitsentry.changes import database, reflog, unheld
from gitsentry.changes.intent import Intent, Promise, intent_of
from gitsentry.changes.model import Step
from gitsentry.project import Project
from gitsentry.recorder.store import storable
from gitsentry.savepoints import points, trees
from gitsentry.savepoints.checkpoint import checkpoint

State = Literal[
    "running",
    "ended",
    "followed",  # no end was reported, but its agent went on
    "abandoned",  # no end was reported, and the person took over: it may never have run
    "background",  # it ended, and left a job running
]
LONGEST = 900  # seconds after which a call that reported no end counts as abandoned
LONGEST_JOB = 12 * 3600
IDLE = 1800  # seconds of silence after which a session that said no goodbye is not live
_WAITED = 5  # seconds by which a call must start late for its wait to be looked into
_FILE_TOOL_TAKES, _PROGRAM_TAKES = 10, 120  # seconds
_UNENDED = "session = ? AND id = ? AND state IN ('running', 'followed', 'abandoned')"


class Call(NamedTuple):
    number: int
    state: State
    since: int  # the `order` of the save point before it
    until: int | None  # and of the one after it
    step: Step
    intent: Intent


def note_session(project: Project, event: Event) -> None:
    """Any event but a tool call's."""
    session, order = storable(event.session), _order(project)

    def work(db: apsw.Connection) -> None:
        _seen(db, project, event)
        if event.kind == "prompt":
            _add_prompt(db, session, storable(event.prompt_id))
        if event.kind in ("turn_end", "subagent_end"):
            _close(db, session, storable(event.agent), "followed", order)
        elif event.kind == "prompt" or event.source != "compact":
            # It may have been cut short, so the next save point may hold some of its work.
            _close(db, session, "", "abandoned", order + 1)
        if event.kind == "session_end" or event.jobs == 0:
            query = """UPDATE calls SET until = ?
            WHERE session = ? AND state = 'background' AND until IS NULL"""
            db.execute(query, (order, session))

    database.write(project, work)


def begin(project: Project, event: Event, tool: Tool) -> None:
    """Call it once the state before the call is saved."""
    intent = intent_of(project.repo, tool, os.path.realpath(event.cwd))
    session, agent, id = map(storable, (event.session, event.agent, tool.id))
    worktree, point = points.worktree_key(project), points.latest(project)
    order, head = (point.order, point.head) if point else (0, None)

    def work(db: apsw.Connection) -> None:
        _seen(db, project, event)
        _close(db, session, agent, "followed", order)
        query = "SELECT id FROM prompts WHERE session = ? ORDER BY n DESC LIMIT 1"
        prompt = db.execute(query, (session,)).get or ""
        step = Step(session, event.host, event.model, prompt, id, agent, tool.name, clock.iso())
        row = (worktree, session, agent, id, order, time.time(), head)
        query = "INSERT INTO calls VALUES (NULL, ?, ?, ?, ?, 'running', ?, NULL, ?, ?, ?, ?)"
        db.execute(query, (*row, json.dumps(step), json.dumps(intent)))

    database.write(project, work)


def end(project: Project, event: Event, tool: Tool) -> None:
    """Save what the call left, so that whatever changes next is not taken for its work."""
    query = (
        f"SELECT n, since, began, head, step, intent FROM calls WHERE {_UNENDED} AND worktree = ?"
    )
    names = (storable(event.session), storable(tool.id), points.worktree_key(project))
    if not (found := database.rows(project, f"{query} ORDER BY n DESC LIMIT 1", *names)):
        return
    number, since, began, head, step, stored = found[0]
    intent, started = _intent(stored), time.time() - (tool.duration_ms or 0) / 1000
    label = f"after: {tool.command or f'{tool.name} {some(list(intent.named), 3)}'}"
    before = points.latest(project)
    saved = checkpoint(project, reason="after", message=label, session=event.session, trusting=True)
    after = saved.point
    if intent.named or intent.other:
        unheld.note(project, Step(*json.loads(step)), began, before, saved)
    if tool.duration_ms and started - began > _WAITED and after.order > since:
        intent = intent._replace(earlier=list(_changed_before(project, since, started - _WAITED)))
    if after.head != head and not reflog.only_committed(project.repo, head):
        intent = intent._replace(fetched=True)
    ended = "UPDATE calls SET state = 'ended', until = ?, intent = ? WHERE n = ?"
    job = """INSERT INTO calls SELECT NULL, worktree, session, agent, id, 'background', until, NULL,
    began, head, step, intent FROM calls WHERE n = ?"""
    statements = [(ended, (after.order, json.dumps(intent), number)), (job, (number,))]
    database.execute(project, statements if intent.background else statements[:1])


def refused(project: Project, event: Event, tools: list[Tool]) -> None:
    """These calls failed. Those that reported no end of their own never ran."""
    session = storable(event.session)
    query = f"DELETE FROM calls WHERE {_UNENDED}"
    database.execute(project, [(query, (session, storable(t.id))) for t in tools if t.id])


def under_way(project: Project, worktree: str = "") -> bool:
    """Whether a call is running in that worktree; by default, in this one."""
    query = "SELECT 1 FROM calls WHERE worktree = ? AND state = 'running' AND began > ? LIMIT 1"
    key = worktree or points.worktree_key(project)
    return bool(database.rows(project, query, key, time.time() - LONGEST))


def is_writing(project: Project) -> bool:
    """Whether a call may be halfway through its work in this worktree.

    One that has been silent for longer than its kind takes waits for the person, or was refused.
    """
    query = "SELECT began, intent FROM calls WHERE worktree = ? AND state = 'running'"
    return any(
        abs(time.time() - began) < (_PROGRAM_TAKES if _intent(intent).other else _FILE_TOOL_TAKES)
        for began, intent in database.rows(project, query, points.worktree_key(project))
    )


def of_worktree(project: Project, worktree: str) -> list[Call]:
    """The calls whose changes have not all been worked out, oldest first."""
    query = """SELECT n, state, since, until, began, step, intent FROM calls WHERE worktree = ?
    ORDER BY n"""
    found = []
    for number, state, since, until, began, step, intent in database.rows(project, query, worktree):
        longest = LONGEST_JOB if state == "background" else LONGEST
        if until is None and abs(time.time() - began) > longest:
            until = since + longest * 1000  # an order is a time in milliseconds
            state = "abandoned" if state == "running" else state
        found.append(Call(number, state, since, until, Step(*json.loads(step)), _intent(intent)))
    return found


def _intent(stored: str) -> Intent:
    intent = Intent(*json.loads(stored))
    return intent._replace(promises={p: Promise(*said) for p, said in intent.promises.items()})


def _order(project: Project) -> int:
    point = points.latest(project)
    return point.order if point else 0


def _seen(db: apsw.Connection, project: Project, event: Event) -> None:
    session, ended = storable(event.session), event.kind == "session_end"
    row = (session, points.worktree_key(project), event.host, time.time(), ended)
    db.execute("INSERT OR REPLACE INTO sessions VALUES (?, ?, ?, ?, ?)", row)
    if ended:
        db.execute("UPDATE sessions SET ended = 1 WHERE id = ?", (session,))


def _add_prompt(db: apsw.Connection, session: str, id: str) -> None:
    """Under the host's id for it, if that is one of its own."""
    if not id or db.execute("SELECT 1 FROM prompts WHERE id = ?", (id,)).get:
        id = os.urandom(6).hex()
    db.execute("INSERT INTO prompts VALUES (NULL, ?, ?, ?)", (id, session, clock.iso()))


def _close(db: apsw.Connection, session: str, agent: str, state: State, order: int) -> None:
    """A call that runs beside the next one still reports its end, which then corrects this."""
    query = """UPDATE calls SET state = ?, until = ?
    WHERE session = ? AND state = 'running' AND agent = ?"""
    db.execute(query, (state, order, session, agent))


def _changed_before(project: Project, since: int, moment: float) -> Iterator[str]:
    recent = [point for point in points.list_points(project, limit=200) if point.order >= since]
    for path in trees.differences(project.store.git, recent[-1].tree, recent[0].tree):
        with suppress(OSError):
            status = os.lstat(os.path.join(project.repo.root, path))
            if max(status.st_ctime, status.st_mtime) < moment:
                yield path
