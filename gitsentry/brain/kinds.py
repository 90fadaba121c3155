"""The kinds of record: who may read each, and what else depends on the kind."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from gitsentry.brain.record import Record

Body = dict[str, Any]
# What the team may read of a body: the body itself, a part of it, or None.
Audience = Callable[[Body], Body | None]

_FRAME = ("kind", "time", "session", "author", "severity", "commit", "key", "tags")
_FIGURES = ("action", "score", "by", "source", "rule", "rules", "tool")
_NOTE = ("v", "summary", "remaining", "noted", "outdated", "branch", "subject", "supersedes")
_EVENTS = {
    "block": "An action was refused",
    "risk": "A risky action was noticed",
    "override": "A person let an action through",
    "violation": "A rule was broken",
}


def team(body: Body) -> Body:
    return body


def my_machines(body: Body) -> None:
    return None


def _unless_automatic(body: Body) -> Body | None:
    """What gitsentry writes of a session has a version; what `remember` writes has none."""
    return None if "v" in body.get("data", {}) else body


def _note(body: Body) -> Body | None:
    """A handoff's note, without what was gathered from its session."""
    if _unless_automatic(body):
        return body
    data = _only(body["data"], _NOTE)
    steps = data["remaining"] if isinstance(data.get("remaining"), list | tuple) else ()
    lines = [f"Note: {data['summary']}"] if data.get("summary") else []
    lines += ["Remaining:", *(f"- {step}" for step in steps)] if steps else []
    return _only(body, _FRAME) | {"text": "\n".join(lines), "data": data} if lines else None


def _figures(body: Body) -> Body:
    """That it happened and how grave it was, without the command."""
    data = _only(body.get("data", {}), _FIGURES)
    if data.get("source") == "secrets" and "count" in body["data"]:
        return body  # it names rules and files
    facts = ", ".join(
        f"{name}: {' '.join(map(str, value)) if isinstance(value, list) else value}"
        for name, value in sorted(data.items())
    )
    text = _EVENTS[body["kind"]] + (f" ({facts})" if facts else "")
    return _only(body, _FRAME) | {"text": text} | ({"data": data} if data else {})


def _violation(body: Body) -> Body:
    return _figures(body) if body.get("data", {}).get("by") == "rules" else body


def _usage(body: Body) -> Body:
    """Why the breaker tripped may quote a command."""
    data = body.get("data", {})
    return body | {"data": data | {"last_trip": ""}} if data.get("last_trip") else body


class Kind(NamedTuple):
    audience: Audience = my_machines
    writable: bool = False  # `remember` writes it, and `forget` hides it
    routine: bool = False  # `recall` searches it only when asked to
    trouble: bool = False  # it says that something went wrong
    lesson: bool = False  # an agent may write it through MCP
    event: bool = False  # the dashboard's timeline shows it
    control: bool = False  # it belongs to one ledger, and is neither exported nor imported
    routed: bool = True  # if writable, it may be handed over with a prompt
    history: bool = False  # it records what happened, in bulk, so routing needs a closer match
    tidied: bool = False  # maintenance hides its copies, and retires it when its files are gone
    digest: str = ""  # its section of a digest, or "counted"


KINDS = {
    "note": Kind(team, writable=True, lesson=True, tidied=True, digest="Learned"),
    "decision": Kind(team, writable=True, lesson=True, tidied=True, digest="Decided"),
    "fact": Kind(team, writable=True, lesson=True, tidied=True, digest="Learned"),
    "pattern": Kind(team, writable=True, lesson=True, tidied=True, digest="Learned"),
    "incident": Kind(team, writable=True, lesson=True, tidied=True, trouble=True),
    "violation": Kind(_violation, writable=True, lesson=True, trouble=True),
    "handoff": Kind(_note, writable=True, routed=False, event=True, digest="counted"),
    "digest": Kind(_unless_automatic, writable=True, history=True),
    "commit": Kind(_unless_automatic, writable=True, history=True, digest="counted"),
    "exchange": Kind(my_machines, writable=True, history=True),
    "lesson": Kind(my_machines, writable=True, digest="Learned"),
    "host_note": Kind(my_machines, writable=True),
    "rating": Kind(my_machines, routine=True),
    "savepoint": Kind(my_machines, routine=True, event=True),
    "restore": Kind(my_machines, routine=True, event=True),
    "counter": Kind(my_machines, routine=True),
    "directive": Kind(my_machines, routine=True),
    "block": Kind(_figures, routine=True, event=True, digest="counted"),
    "risk": Kind(_figures, routine=True, event=True),
    "override": Kind(_figures, routine=True, event=True, digest="counted"),
    "session": Kind(_usage, routine=True, digest="counted"),
    "secret_name": Kind(team, routine=True),
    "lines": Kind(team, routine=True),
    "reason": Kind(my_machines, routine=True),
    "drop": Kind(team, routine=True),
    "verdict": Kind(team, routine=True),
    "handoff_done": Kind(team, routine=True),
    "retraction": Kind(team, routine=True),
    "retirement": Kind(team, routine=True),
    "repair": Kind(team, routine=True),
    "erasure": Kind(team, routine=True, control=True),
    "erased": Kind(team, routine=True, control=True),
}


def kinds_with(**traits: object) -> tuple[str, ...]:
    return tuple(name for name, kind in KINDS.items() if traits.items() <= kind._asdict().items())


KNOWLEDGE_KINDS = kinds_with(writable=True)
TROUBLE_KINDS = kinds_with(trouble=True)
AUDIT_KINDS = frozenset(kinds_with(routine=True))


def named_kinds(typed: Iterable[str]) -> tuple[str, ...]:
    """From one name or several, in any letter case, perhaps with commas."""
    given = [typed] if isinstance(typed, str) else typed
    names = {name.strip() for kind in given for name in kind.split(",")} - {""}
    return tuple(sorted(names | {name.lower() for name in names}))


def team_part(body: Body) -> Body | None:
    """A kind that the table does not have is private."""
    return KINDS.get(body.get("kind", "note"), Kind()).audience(body)


def is_private(record: Record) -> bool:
    """Whether any of it is kept from the team."""
    return team_part(body := record.body()) != body


def for_team(record: Record, *, opted_in: bool = False) -> Record | None:
    """The record as others may read it. A user opts in for their own records only."""
    if record.erased or (opted_in and not record.teammate):
        return record
    if (part := team_part(body := record.body())) is None:
        return None
    if part == body:
        return record
    shown = Record.from_body(part, record.id, record.replica, record.seq, record.clock)
    return shown._replace(teammate=record.teammate)


def _only(fields: Body, names: tuple[str, ...]) -> Body:
    return {name: fields[name] for name in names if name in fields}
