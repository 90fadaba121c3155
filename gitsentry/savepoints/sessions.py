"""Who is at work in a working tree, and which save points began a step of theirs."""

import time
from typing import Any

from gitsentry.project import Project
from gitsentry.savepoints.points import SavePoint, marker

_IDLE = 1800  # a session that was killed says no goodbye
_REMEMBERED_STEPS = 200
_BEGIN_A_STEP = ("tool", "risk", "restore")
_END_A_STEP = ("turn", "after", "restored")


def note_save(known: dict[str, Any], draft: SavePoint, order: int) -> None:
    """An unchanged state keeps its save point, whose own reason tells only of its first use."""
    steps = known.get("steps", {})
    if draft.reason in _BEGIN_A_STEP:
        steps[str(order)] = [draft.session, True]
    elif draft.reason in _END_A_STEP and steps.get(str(order), [None])[0] == draft.session:
        steps[str(order)] = [draft.session, False]
    known["steps"] = dict(list(steps.items())[-_REMEMBERED_STEPS:])
    if draft.session and draft.reason in ("tool", "risk"):
        note_acting(known, draft.session, order)


def began_a_step(known: dict[str, Any], point: SavePoint) -> bool:
    """Whether what changed right after `point` was the doing of a tool call or a restore."""
    if noted := known.get("steps", {}).get(str(point.order)):
        return bool(noted[1])
    within_a_call = point.session and point.reason in ("commit", "merge", "rebase")
    return bool(point.reason in ("tool", "risk") or point.risky or within_a_call)


def note_acting(known: dict[str, Any], session: str, order: int) -> None:
    """`session` is about to change the state that the save point at `order` holds."""
    now = time.time()
    live = {name: seen for name, seen in known.get("sessions", {}).items() if now - seen[1] < 86400}
    known["sessions"] = live | {session: [order, now]}


def note_presence(project: Project, session: str, present: bool) -> None:
    with project.store.lock():
        known = marker(project).read()
        if present:
            note_acting(known, session, known.get("sessions", {}).get(session, [0])[0])
        elif known.get("sessions", {}).pop(session, None) is None:
            return
        marker(project).write(known)


def rivals(project: Project, session: str, target: SavePoint) -> list[str]:
    """Other live sessions that acted since `target`, if `session` is one of this tree's."""
    known = marker(project).read().get("sessions", {})
    return [
        name
        for name, (order, seen) in (known.items() if session in known else ())
        if name != session and order >= target.order and time.time() - seen < _IDLE
    ]
