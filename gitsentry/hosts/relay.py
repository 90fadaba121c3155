"""What a host's hooks lack: running once though registered twice, and context on every event."""

import os
import time

from gitsentry.base import clock
from gitsentry.base.events import Answer, Event
from gitsentry.base.state import State
from gitsentry.project import Project

LEASE = 60  # seconds after which a registration that stopped calling is replaced by another
MOST_HELD = 20


def takes_turn(project: Project, event: Event, registration: str) -> bool:
    """Of several registrations (local, shared, global, plugin), the first to call does the work."""
    key, now = f"{event.kind} {event.tool.name if event.tool else ''}", time.time()
    with project.session_state(event.session, "registrations").edit() as leases:
        holder, since = leases.get(key, ("", 0))
        if holder != registration and 0 <= now - since < LEASE:
            return False
        if not 0 <= now - since < LEASE / 4:
            leases[key] = [registration, now]
    if event.kind == "session_start":
        with project.state("hosts-seen").edit() as seen:
            seen[event.host] = clock.iso()
    return True


def last_seen(project: Project, host: str) -> str:
    """When the host last started a session through a hook that `init` installed."""
    return str(State(os.path.join(project.home, "state", "hosts-seen.json")).read().get(host, ""))


def carry_context(project: Project, event: Event, answer: Answer, deliverable: bool) -> None:
    """Hold what this event cannot tell the model, until the next one that can."""
    if deliverable or answer.context:
        with project.session_state(event.session, "held-context").edit() as held:
            lines = list(dict.fromkeys([*held.pop("lines", []), *answer.context]))
            answer.context = lines if deliverable else []
            if not deliverable:
                held["lines"] = lines[-MOST_HELD:]
