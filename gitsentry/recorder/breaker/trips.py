"""What follows a trip: the work is saved, the reason recorded, and at last it is resumed."""

from collections.abc import Callable
from functools import partial

from gitsentry.base.errors import describe
from gitsentry.brain.record import Record
from gitsentry.project import Project, redact
from gitsentry.recorder import read, store
from gitsentry.recorder.breaker import status
from gitsentry.recorder.breaker.judge import month_note
from gitsentry.recorder.breaker.rules import MONTHLY
from gitsentry.recorder.breaker.status import Trip
from gitsentry.recorder.filing import file_summary
from gitsentry.recorder.tape import Tape, edit


def follow_up(project: Project, trip: Trip) -> tuple[Trip, list[str]]:
    """Returns the trip with its save point and handoff, and what could not be done.

    The trip holds already, so a failure here leaves the session stopped all the same.
    """
    problems = []

    def attempt(what: str, work: Callable[[], str]) -> str:
        try:
            return work()
        except Exception as error:
            problems.append(f"{what} failed: {redact(describe(error))}")
            return ""

    session = read.summary(project, trip.session)
    has_work = not project.is_global and session and (session.turns or session.calls)
    if has_work:
        trip = trip._replace(savepoint=attempt("saving the work", lambda: _save(project, trip)))
    attempt("recording the trip", lambda: _record(project, trip))
    if has_work:
        trip = trip._replace(handoff=attempt("the handoff", lambda: _hand_off(project, trip)))

    def complete(tape: Tape) -> None:
        if (tape.state.get("trip") or {}).get("time") == trip.time:  # not resumed meanwhile
            tape.state["trip"] = trip._asdict()
            status.mark(project, trip)

    edit(project, trip.session, complete)
    attempt("filing the summary", lambda: str(file_summary(project, trip.session)))
    return trip, problems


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
            project.ledger.append(Record("override", text, session=id, data=_facts(trip)))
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


def _save(project: Project, trip: Trip) -> str:
    from gitsentry.savepoints.checkpoint import checkpoint

    message = f"Circuit breaker: {trip.reason}"
    saved = checkpoint(project, reason="breaker", message=message, session=trip.session, risky=True)
    return saved.point.id


def _record(project: Project, trip: Trip) -> str:
    text = f"The circuit breaker tripped: {trip.reason}"
    record = Record("block", text, session=trip.session, severity="high", data=_facts(trip))
    return project.ledger.append(record).id


def _facts(trip: Trip) -> dict[str, str]:
    return {"by": "breaker", "rule": trip.rule, "savepoint": trip.savepoint}


def _hand_off(project: Project, trip: Trip) -> str:
    from gitsentry.continuity.handoff.write import write_handoff

    message = f"The circuit breaker tripped: {trip.reason}."
    return write_handoff(project, session=trip.session, message=message, reason="breaker").id
