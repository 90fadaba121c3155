"""Everything that could need attention, most urgent first."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from gitsentry.base import clock
from gitsentry.base.text import one_line
from gitsentry.continuity.lessons import standing
from gitsentry.continuity.wake.counters import open_counters
from gitsentry.continuity.wake.data import findings
from gitsentry.continuity.wake.notes import overgrown
from gitsentry.continuity.wake.settings import COLD_AFTER, DATA_CHECKS
from gitsentry.continuity.wake.wording import advice
from gitsentry.memory.facts import must_apply
from gitsentry.project import Project, safe_description
from gitsentry.recorder.breaker.status import tripped
from gitsentry.savepoints import health, points

URGENCY = (
    *(
        "fault",
        "breaker",
        "hooks",
        "settings",
        "must_apply",
        "lesson",
        "budget",
        "handoff",
        "session",
    ),
    *("savepoints", "data", "step_back", "loop", "attempt", "notes"),
)


class Item(NamedTuple):
    kind: str  # one of URGENCY
    text: str
    id: str = ""  # of the record that it shows


def guarded(what: str, source: Callable[[], Iterable[Item]]) -> Iterator[Item]:
    """One source that fails must not cost the session all the others."""
    try:
        yield from source()
    except Exception as error:
        yield Item("fault", f"Could not check {what}: {safe_description(error)}")


def protection(project: Project) -> Iterator[Item]:
    """What is wrong with gitsentry's own cover."""
    for source, fault in project.faults().items():
        yield Item("fault", f"Failed {clock.ago(fault['time'])}: {source}: {fault['message']}")
    for trip in tripped(project):
        stopped = f"The circuit breaker stopped a session {clock.ago(trip.time)}"
        yield Item("breaker", f"{stopped}: {one_line(trip.reason, 120)}. {trip.remedy}")
    if (point := points.latest(project)) and point.skipped:
        yield Item("savepoints", f"{health.not_covered(point)} `undo` cannot bring those back.")


def facts(project: Project) -> Iterator[Item]:
    for record in must_apply(project):
        yield Item("must_apply", f"Must apply: {record.signed_text}", record.id)


def lessons(project: Project, session: str) -> Iterator[Item]:
    for lesson in standing(project, session):
        yield Item("lesson", f"The user said on {lesson.time[:10]}: {lesson.text}", lesson.id)


def counters(project: Project) -> Iterator[Item]:
    cold = clock.iso(max(0, time.time() - project.settings.get(COLD_AFTER)))
    for counter in reversed(open_counters(project)):
        if counter.kind == "attempt" and (counter.spent or counter.time > cold):
            yield Item("budget" if counter.spent else "attempt", advice(counter))
        elif counter.kind == "tick" and counter.spent:
            yield Item("step_back", advice(counter))
        elif counter.kind == "loop" and counter.time <= cold:
            yield Item("loop", advice(counter))


def data(project: Project) -> Iterator[Item]:
    if project.settings.get(DATA_CHECKS):
        yield from (Item("data", finding) for finding in findings(project))


def notes(project: Project, elsewhere: Sequence[str]) -> Iterator[Item]:
    for name, lines, budget in overgrown(project, elsewhere):
        yield Item("notes", f"{name} has {lines:,} lines, over its budget of {budget}: trim it.")
