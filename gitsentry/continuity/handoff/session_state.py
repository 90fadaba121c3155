"""What is kept about a session on this machine, beside the recorder's log of it."""

import os
import sys
from typing import Any

from gitsentry.base.events import Event
from gitsentry.base.state import State
from gitsentry.config.general import CONTEXT_HEALTH
from gitsentry.project import Project


def state(project: Project, session: str) -> State:
    return project.session_state(session, "continuity")


def read(project: Project, session: str) -> dict[str, Any]:
    return state(project, session).read() if session else {}


def update(project: Project, session: str, **fields: object) -> None:
    with state(project, session).edit() as visit:
        visit |= fields


def begin(project: Project, session: str, **client: object) -> None:
    """`client` is what the host shows of itself: `pid`, `compacts_at`, `compacts_at_percent`."""
    with state(project, session).edit() as visit:
        if "start" not in visit:
            visit["start"] = project.repo.resolve("HEAD") or ""
        visit |= client


def is_running(visit: dict[str, Any]) -> bool | None:
    """None when there is no telling."""
    if not visit.get("pid") or sys.platform == "win32":  # where signal 0 is Ctrl-C
        return None
    try:
        os.kill(visit["pid"], 0)
    except (OSError, OverflowError):
        return False
    return True


def is_kept(project: Project, event: Event) -> bool:
    """A subagent has a context of its own, and hands nothing over."""
    return bool(event.session) and not event.agent and project.level >= CONTEXT_HEALTH
