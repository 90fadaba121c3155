"""One line for Claude Code's status bar: context, cost and the last save point."""

import json
import sys
from collections.abc import Iterator
from typing import Any

from gitsentry.base import clock
from gitsentry.base.errors import NotARepository
from gitsentry.base.text import one_line, plural, printable
from gitsentry.continuity.context.gauge import check_context
from gitsentry.continuity.context.window import usable
from gitsentry.continuity.handoff import session_state
from gitsentry.project import Project, current_session, safe_description, warm
from gitsentry.recorder.breaker.status import held
from gitsentry.recorder.read import summary
from gitsentry.savepoints.points import latest

_INPUT = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")


def run() -> int:
    """A status bar shows only a command that succeeds, so an error becomes the line."""
    try:
        payload = {} if sys.stdin.isatty() else json.loads(sys.stdin.buffer.read() or b"{}")
        line = " | ".join(_parts(dict(payload)))
    except Exception as error:
        line = f"gitsentry: {one_line(safe_description(error), 80)}"
    sys.stdout.buffer.write(f"{printable(line)}\n".encode())
    return 0


def _parts(payload: dict[str, Any]) -> Iterator[str]:
    folder = payload.get("cwd") or (payload.get("workspace") or {}).get("current_dir")
    try:
        project = warm.covering(folder)
    except NotARepository:
        project = Project.user_wide(lenient=True)
    session = payload.get("session_id") or current_session()
    percent = _percent(project, session, payload)
    cost = (payload.get("cost") or {}).get("total_cost_usd")
    unknown = (percent is None or cost is None) and not project.is_global
    health = check_context(project, session) if unknown else None
    if health and (found := summary(project, health.session)):
        percent = f"{'~' * health.estimated}{health.percent}" if percent is None else percent
        cost = found.cost if cost is None else cost
    if percent is not None:
        yield f"context {percent}%"
    if cost is not None:
        yield f"${cost:,.2f}"
    point = latest(project)
    yield f"saved {clock.ago(point.time)}" if point else "no save point"
    if held(project, session):
        yield "breaker tripped"
    if faults := project.faults():
        yield f"{plural(len(faults), 'fault')}: git sentry wake"


def _percent(project: Project, session: str, payload: dict[str, Any]) -> str | None:
    """The host's own percentage ignores a lower auto-compact limit."""
    context = payload.get("context_window") or {}
    size, share = context.get("context_window_size"), context.get("used_percentage")
    tokens = sum((context.get("current_usage") or {}).get(name) or 0 for name in _INPUT)
    if not size or not (tokens or share is not None):
        return None if share is None else f"{share:.0f}"
    known = {} if project.is_global else session_state.read(project, session)
    return str(int((tokens * 100 or (share or 0) * size) // usable(project, size, known)))
