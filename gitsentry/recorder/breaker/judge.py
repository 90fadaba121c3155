"""Applying the rules to a session, inside the transaction that records it."""

from typing import NamedTuple

from gitsentry.base import clock
from gitsentry.base.text import one_line
from gitsentry.project import Project, redact, safe_description
from gitsentry.recorder import store
from gitsentry.recorder.breaker import status
from gitsentry.recorder.breaker.loops import LONGEST_CYCLE, Attempt, repeats
from gitsentry.recorder.breaker.policy import Policy
from gitsentry.recorder.breaker.rules import MONTHLY, Budget, Notice, Reading, Rule, unseen_costs
from gitsentry.recorder.breaker.status import Trip
from gitsentry.recorder.model import Call
from gitsentry.recorder.tape import Tape


class Verdict(NamedTuple):
    notices: tuple[Notice, ...] = ()
    trip: Trip | None = None
    fresh: bool = False  # this judgement tripped it, so the caller owes `after_trip.follow_up`


class Stuck(NamedTuple):
    repeats: int = 0
    call: str = ""


def stuck(tape: Tape, policy: Policy, call: Call) -> Stuck:
    """Call this right after `call` was recorded."""
    if not call.failed:
        return Stuck()
    latest = tape.attempts(call.agent, policy.lookback * LONGEST_CYCLE)
    shown = call.command or f"{call.name} {', '.join(call.paths) or call.input}"
    return Stuck(repeats([Attempt(*fields) for fields in latest]), one_line(shown, 80))


def judge(
    project: Project, tape: Tape, policy: Policy, loop: Stuck, stop_for: type[Rule] | None
) -> Verdict:
    """Only rules of the class `stop_for` can trip it. All can warn."""
    if trip := status.in_force(tape.state.get("trip")):
        return Verdict(trip=trip)
    now = _reading(tape, policy, loop)
    stops: dict[Rule, str] = {}
    warnings: dict[str, str | None] = {}
    for rule in policy.rules:
        try:
            if stop_for and isinstance(rule, stop_for) and (reason := rule.check(now)):
                stops[rule] = str(reason)
            else:
                warnings[rule.name] = rule.warn(now)
        except Exception as error:  # a user's rule must not take the recording and the rest down
            if rule.name not in (broken := tape.state.setdefault("broken_rules", [])):
                broken.append(rule.name)
                why = safe_description(error, project)
                warnings[rule.name] = f"the rule {rule.name} failed: {why}"
    notices = _unsaid(tape, policy, now, warnings)
    if not stops:
        return Verdict(notices)
    spent = {
        rule.measure: (rule.limit or 0, getattr(now, rule.measure))
        for rule in stops
        if isinstance(rule, Budget)
    }
    first = next(iter(stops))
    trip = hold(project, tape, first.name, stops[first], spent, policy.month_of)
    return Verdict(notices, trip, fresh=True)


def hold(
    project: Project,
    tape: Tape,
    rule: str,
    reason: str,
    spent: dict[str, tuple[float, float]] | None = None,
    month_of: str = "",
) -> Trip:
    now = clock.iso()
    trip = Trip(
        tape.id, rule, project.redact(reason).rstrip("."), now, tape.state["host"]
    )._replace(
        month=now[:7] if list(spent or ()) == [MONTHLY] else "",
        month_of=month_of,
        spent=spent or {},
    )
    tape.state.update(trip=trip._asdict(), last_trip=trip.reason)
    tape.add("trips")
    status.mark(project, trip)
    return trip


def month_note(month: str, month_of: str) -> str:
    return f"resumed {month} {month_of}"


def _reading(tape: Tape, policy: Policy, loop: Stuck) -> Reading:
    state, session, month = tape.state, tape.summary(), tape.state["last_activity"][:7]
    resumed = dict(state.get("resumed", {}))
    if granted := store.note(tape.db, month_note(month, policy.month_of)):
        resumed[MONTHLY] = granted
    return Reading(
        session,
        cost=state.get("cost", 0.0) + state.get("child_cost", 0.0),
        monthly_cost=tape.month_cost(month, policy.month_of),
        tokens=session.tokens + state.get("child_tokens", 0),
        turns=session.turns + state.get("child_turns", 0),
        time=session.active_seconds,
        repeats=loop.repeats,
        repeated=loop.call,
        resumed=resumed,
    )


def _unsaid(
    tape: Tape, policy: Policy, now: Reading, warnings: dict[str, str | None]
) -> tuple[Notice, ...]:
    """Each warning is given once while it applies; the month's, once a day in all."""
    if warnings.get(MONTHLY):
        key, today = f"warned {policy.month_of}", clock.iso()[:10]
        if store.note(tape.db, key) == today:
            warnings[MONTHLY] = None
        store.set_note(tape.db, key, today)
    due = [(rule, rule, message) for rule, message in warnings.items() if message]
    due += [
        (f"unpriced {model}", "unpriced", message)
        for model, message in zip(
            now.session.unpriced_models, unseen_costs(now.session), strict=True
        )
    ]
    said = tape.state.get("warned", [])
    tape.state["warned"] = [key for key, _, _ in due if key not in ("loop", MONTHLY)]
    return tuple(
        Notice(rule, redact(str(message)).rstrip("."), tape.id)
        for key, rule, message in due
        if key not in said
    )
