"""Writing a handoff from what the repository and the recorder show."""

import time
from collections.abc import Sequence

from gitsentry.base import clock
from gitsentry.base.errors import SentryError
from gitsentry.base.text import one_line
from gitsentry.brain.record import Record
from gitsentry.continuity.handoff import position, render, session_state, tasks
from gitsentry.continuity.handoff.document import Handoff
from gitsentry.continuity.handoff.pending import pending
from gitsentry.git.status import Status, status
from gitsentry.memory.facts import current
from gitsentry.orders import directives
from gitsentry.project import Project
from gitsentry.recorder import evidence, read
from gitsentry.recorder.model import Call, Summary
from gitsentry.savepoints.checkpoint import checkpoint

MAX_NOTE = 20_000
MOST_FILES = 50
CALLS_READ = 300
_MOST_OTHERS = 20  # sessions
_JUST_NOW, _RECENT = 120, 86400


def write_handoff(
    project: Project,
    *,
    session: str = "",
    message: str = "",
    remaining: Sequence[str] = (),
    reason: str = "manual",
) -> Record:
    """Replace the session's handoff. Its earlier note stays unless a new one is given.

    With no `session`, the facts are those of the latest session on this branch and worktree.
    """
    if len(message) + sum(map(len, remaining)) > MAX_NOTE:
        raise SentryError(
            f"a handoff's note is longer than the limit of {MAX_NOTE:,} characters",
            "Put the detail in a file and name it.",
        )
    now = status(project.repo)
    source = read.summary(project, session) if session else _latest_session(project, now)
    if source and source.ended and (heir := _after_clear(project, source, now)):
        source, session = heir, heir.id
    if session and reason == "manual":
        session_state.update(project, session, signs_its_notes=True)
    elif source and not session and _is_caller(project, source):
        session = source.id
    handoff = gather(project, source, now)._replace(session=session, reason=reason)
    steps = tuple(step.strip() for step in remaining if step.strip())
    if reason != "manual":
        handoff = handoff._replace(warning=message)
    elif message.strip() or steps:
        handoff = handoff._replace(summary=message.strip(), remaining=steps, noted=clock.iso())
    if source and not session:
        waiting = pending(project, now.branch)
        copied = [h.id for h in waiting if h.session == source.id and not h.has_note]
        handoff = handoff._replace(follows=copied)
    record = store(project, handoff._replace(savepoint=save(project, session)))
    if session and reason == "manual":
        directives.fulfil(project, session, "handoff")
    return record


def gather(project: Project, source: Summary | None, now: Status, until: str = "") -> Handoff:
    """The facts. `until` is when a session that was cut off was last seen."""
    repo = project.repo
    handoff = Handoff(
        branch=now.branch or "",
        worktree=repo.worktree,
        commit=now.commit or "",
        subject=project.redact(position.subject(repo, now.commit or "")),
        operation=now.operation or "",
        uncommitted=now.changed[:MOST_FILES],
        uncommitted_count=len(now.changed),
        tasks=tasks.open_tasks(project, source.id if source else ""),
    )
    if not source:
        return handoff
    known = session_state.read(project, source.id)
    calls = read.calls(project, source.id, limit=CALLS_READ)
    asked = evidence.requests(read.prompts(project, source.id)) or [_inherited_goal(project, known)]
    decided = _decisions(project, source, until)
    edited = {path for call in calls if call.kind == "write" for path in call.paths}
    start = known.get("start", "")
    made = position.commits_made(project, handoff.commit, start, source.started, until)
    # A message from before the latest calls would pass for their outcome.
    concluded = not calls or calls[-1].time <= known.get("turn_ended", "")
    return handoff._replace(
        goal=one_line(asked[0], 500),
        request=one_line(asked[-1], 400) if len(asked) > 1 else "",
        last_message=one_line(source.last_message, 500)
        if concluded and " " in source.last_message
        else "",
        commits=_not_by_others(project, source, calls, made),
        uncommitted=sorted(now.changed, key=lambda path: path not in edited)[:MOST_FILES],
        decisions=[one_line(record.signed_text, 200) for record in decided],
        related=[record.id for record in decided],
        failures=evidence.failures(calls),
        test=evidence.last_test(calls),
        effort=source.calls,
        follows=known.get("received", ()),
    )


def store(project: Project, handoff: Handoff) -> Record:
    session = handoff.session
    if session:
        own = project.catalog.get_many([session_state.read(project, session).get("handoff", "")])
        earlier = [Handoff.of(record) for record in current(project, own.values())]
    else:
        earlier = [h for h in pending(project, handoff.branch) if not h.session and not h.teammate]
    if earlier and earlier[0].has_note and not handoff.has_note:
        note = earlier[0]
        calls = read.calls(project, session, limit=CALLS_READ) if session else []
        handoff = handoff._replace(
            summary=note.summary,
            remaining=note.remaining,
            noted=note.noted,
            outdated=worked_after(calls, note.noted),
        )
    if earlier:
        handoff = handoff._replace(follows=sorted({*handoff.follows, *earlier[0].follows}))
    replaced = [h.id for h in earlier if h.branch == handoff.branch or not h.has_note]
    record = project.ledger.append(handoff.record(render.whole(handoff), replaced))
    if session:
        session_state.update(project, session, handoff=record.id)
    return record


def save(project: Project, session: str) -> str:
    """A handoff without a save point is still worth having."""
    source = "save point of a handoff"
    try:
        point = checkpoint(project, reason="handoff", session=session, risky=True).point
    except SentryError as error:
        project.report_fault(source, str(error))
        return ""
    project.clear_fault(source)
    return point.id


def worked_after(calls: Sequence[Call], when: str) -> bool:
    later = [call for call in calls if call.time > when]
    return len(later) > 4 or any(call.kind == "write" for call in later)


def _latest_session(project: Project, now: Status) -> Summary | None:
    for found in read.sessions(project, limit=5, worktree=project.repo.worktree, hooked=True):
        if found.calls and _age(found) < _RECENT:
            left = position.left_behind(project.repo, found.last_activity)
            return found if left.branch == now.branch else None
    return None


def _after_clear(project: Project, ended: Summary, now: Status) -> Summary | None:
    """An MCP server keeps the session id that it started with when its client begins a new one."""
    latest, pid = _latest_session(project, now), session_state.read(project, ended.id).get("pid")
    same_client = latest and pid and session_state.read(project, latest.id).get("pid") == pid
    return latest if same_client else None


def _is_caller(project: Project, source: Summary) -> bool:
    """Some hosts do not tell a command which session runs it."""
    named = session_state.read(project, source.id).get("signs_its_notes")
    return not named and not source.ended and _age(source) < _JUST_NOW


def _age(session: Summary) -> float:
    return time.time() - clock.epoch(session.last_activity)


def _not_by_others(
    project: Project, source: Summary, calls: Sequence[Call], made: list[str]
) -> list[str]:
    """Without the commits that another session made meanwhile. Each is its id and subject."""
    if not made:
        return []
    meanwhile = read.sessions(project, limit=_MOST_OTHERS, since=source.started, hooked=True)
    theirs = {
        commit.subject
        for other in meanwhile
        if other.id != source.id
        for commit in evidence.commits_in(read.calls(project, other.id, limit=CALLS_READ))
    } - {commit.subject for commit in evidence.commits_in(calls)}
    return [
        line
        for line in made
        if not any(position.commit_line(line.split()[0], subject) == line for subject in theirs)
    ]


def _inherited_goal(project: Project, known: dict[str, list[str]]) -> str:
    given = current(project, project.catalog.get_many(known.get("received", ())).values())
    return next(filter(None, (Handoff.of(r).goal for r in given if not r.teammate)), "")


def _decisions(project: Project, source: Summary, until: str) -> list[Record]:
    """Its own, and those made meanwhile by no session in particular."""
    made = project.catalog.find(
        kinds=["decision"], since=source.started, until=until, order="time", limit=50
    )
    return current(project, (r for r in made if r.session in ("", source.id)))[:5][::-1]
