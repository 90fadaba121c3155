"""Which agent sessions share a working tree, so that one does not take back another's work."""

import time
from typing import Any

from gitsentry.project import Project
from gitsentry.savepoints.points import SavePoint, marker

_IDLE = 1800  # a session that was killed says no goodbye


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
