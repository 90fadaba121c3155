"""Lifting a trip, so that its session can go on."""

from functools import partial

from gitsentry.brain.record import Record
from gitsentry.project import Project
from gitsentry.recorder import read, store
from gitsentry.recorder.breaker import status
from gitsentry.recorder.breaker.judge import month_note
from gitsentry.recorder.breaker.rules import MONTHLY
from gitsentry.recorder.breaker.status import Trip
from gitsentry.recorder.tape import Tape, edit


def resume(project: Project, session: str = "") -> list[Trip]:
    """Let one stopped session go on, or all of them. Returns the trips that were lifted."""
    marked = status.tripped(project)
    if session and not any(trip.session == session for trip in marked):
        session = read.resolve(project, session).id
    lifted = []
    for id in [session] if session else dict.fromkeys(trip.session for trip in marked):
        trip = edit(project, id, partial(release, project))
        if trip := trip or next((trip for trip in marked if trip.session == id), None):
            text = f"Resumed after the circuit breaker tripped: {trip.reason}"
            project.ledger.append(Record("override", text, session=id, data=facts(trip)))
            lifted.append(trip)
            if MONTHLY in trip.spent:
                status.unmark(project, _month_marker(trip))
    return lifted


def release(project: Project, tape: Tape) -> Trip | None:
    status.unmark(project, tape.id)
    if not (trip := status.in_force(tape.state.pop("trip", None))):
        return None
    tape.clear_slate()
    spent = dict(trip.spent)
    if month := spent.pop(MONTHLY, None):
        store.set_note(tape.db, month_note(trip.time[:7], trip.month_of), month)
    tape.state["resumed"] = tape.state.get("resumed", {}) | spent
    return trip


def retire(project: Project, trip: Trip) -> None:
    """Stop listing a session that nothing will go on with. A spent month stays listed, once."""
    if MONTHLY in trip.spent:
        status.mark(project, trip._replace(month=trip.time[:7]), _month_marker(trip))
    status.unmark(project, trip.session)


def _month_marker(trip: Trip) -> str:
    return f"month of {trip.month_of}"


def facts(trip: Trip) -> dict[str, str]:
    return {"by": "breaker", "rule": trip.rule, "savepoint": trip.savepoint}
