"""What follows a trip of the breaker: a save point, a record of the reason, and a handoff."""

from collections.abc import Callable

from gitsentry.base.errors import describe
from gitsentry.brain.record import Record
from gitsentry.continuity.handoff.write import write_handoff
from gitsentry.project import Project
from gitsentry.recorder import read
from gitsentry.recorder.breaker import status
from gitsentry.recorder.breaker.status import Trip
from gitsentry.recorder.breaker.trips import facts
from gitsentry.recorder.filing import file_summary
from gitsentry.recorder.tape import Tape, edit
from gitsentry.savepoints.checkpoint import checkpoint


def follow_up(project: Project, trip: Trip) -> tuple[Trip, list[str]]:
    """Returns the trip with its save point and handoff, and what could not be done.

    The trip holds already, so a failure here leaves the session stopped all the same.
    """
    problems = []

    def attempt(what: str, work: Callable[[], str]) -> str:
        try:
            return work()
        except Exception as error:
            problems.append(f"{what} failed: {project.redact(describe(error))}")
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


def _save(project: Project, trip: Trip) -> str:
    message = f"Circuit breaker: {trip.reason}"
    saved = checkpoint(project, reason="breaker", message=message, session=trip.session, risky=True)
    return saved.point.id


def _record(project: Project, trip: Trip) -> str:
    text = f"The circuit breaker tripped: {trip.reason}"
    record = Record("block", text, session=trip.session, severity="high", data=facts(trip))
    return project.ledger.append(record).id


def _hand_off(project: Project, trip: Trip) -> str:
    message = f"The circuit breaker tripped: {trip.reason}."
    return write_handoff(project, session=trip.session, message=message, reason="breaker").id
