"""Putting what sessions said and did in the brain, where it outlives their transcripts."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import NamedTuple
from zlib import crc32

from gitsentry.base import clock
from gitsentry.brain.record import Record
from gitsentry.continuity.exchanges import exchanges
from gitsentry.continuity.lessons import learn
from gitsentry.memory.settings import SESSIONS
from gitsentry.project import Project
from gitsentry.recorder import bodies, store
from gitsentry.recorder.activity import Activity, activity_after
from gitsentry.recorder.model import Summary, Turn
from gitsentry.recorder.settings import BODY_LIMIT
from gitsentry.recorder.tape import Tape, edit

BATCH = 2000  # records


class Memorised(NamedTuple):
    exchanges: int = 0
    lessons: int = 0


def memorise(project: Project, sessions: Iterable[str], last_message: str = "") -> Memorised:
    """File what is new in these sessions.

    `last_message` ends the turn of the only one. Its host may not have written that down yet.
    """
    if not project.settings.get(SESSIONS):
        return Memorised()
    said = bodies.keep(last_message, project.settings.get(BODY_LIMIT), project.redact).strip()
    waiting, marks = list[Record](), dict[str, Sequence[int]]()
    filed = lessons = 0
    for session in sessions:
        summary, activity = edit(project, session, partial(_unfiled, said))
        if summary:
            waiting += _unknown(project, list(exchanges(summary, activity)))
            lessons += len(learn(project, session, activity.prompts))
            marks[session] = activity.marks
        if len(waiting) > BATCH:
            filed += _store(project, waiting, marks)
    return Memorised(filed + _store(project, waiting, marks), lessons)


def memorise_idle(project: Project, before: str) -> None:
    """For sessions that were cut off, or whose transcript was read late."""
    query = """SELECT id FROM sessions WHERE state ->> 'host' != 'python'
    AND (last < ? OR state ->> 'ended') AND state ->> 'memorised_at' IS NOT
    (state ->> 'last_activity') || coalesce(state ->> 'turns', 0)"""
    memorise(project, [session for (session,) in store.rows(project, query, (before,))])


def _unfiled(said: str, tape: Tape) -> tuple[Summary | None, Activity]:
    if tape.is_new:
        return None, Activity((), (), ())
    activity = activity_after(tape, tape.state.get("memorised", (0, 0, 0)))
    # A message that was filed ahead of its turn is known by its end, which is not kept.
    ahead = tape.state.get("filed_ahead")
    turns = [turn for turn in activity.turns if _mark(turn.output) != ahead]
    for turn in activity.turns:  # Gemini CLI repeats all that was said since the prompt
        said = said.removeprefix(turn.output.strip()).strip()
    if said and not any(said[-100:] in turn.output for turn in activity.turns):
        turns.append(Turn("", clock.iso(), output=said))
        tape.state["filed_ahead"] = _mark(said)
    return tape.summary(), activity._replace(turns=turns)


def _mark(text: str) -> int:
    return crc32(ascii(text.strip()[-100:]).encode())


def _unknown(project: Project, records: list[Record]) -> list[Record]:
    """Not those that are here or were erased; and without any name that holds a secret."""
    known = project.catalog.get_many(r.id for r in records) if project.store.exists else {}
    fresh = [record for record in records if record.id not in known]
    # The recorder redacts text, but not names.
    names = "\n".join({name: 0 for record in fresh for name in (*record.files, *record.tags)})
    safe = set(project.redact(names).split("\n"))
    return [
        r._replace(files=tuple(filter(safe.__contains__, r.files)), tags=tuple(safe & {*r.tags}))
        for r in fresh
    ]


def _store(project: Project, records: list[Record], marks: dict[str, Sequence[int]]) -> int:
    """Empties its arguments. After a crash in between, ids keep a record from coming twice."""
    count = len(project.ledger.extend(records, clean=True))  # the recorder has redacted them
    for session, reached in marks.items():
        edit(project, session, partial(_note, reached))
    records.clear()
    marks.clear()
    return count


def _note(marks: Sequence[int], tape: Tape) -> None:
    state = tape.state
    state["memorised"] = list(map(max, marks, state.get("memorised", marks)))
    state["memorised_at"] = f"{state['last_activity']}{state.get('turns', 0)}"
