"""What the page can ask for and do. Each function's keywords are its request's fields."""

import os
import time
from collections.abc import Callable, Sequence
from typing import Annotated, Any

from msgspec import Meta

from gitsentry.base import clock
from gitsentry.brain.kinds import KNOWLEDGE_KINDS, kinds_with
from gitsentry.dashboard.diffs import diff
from gitsentry.hosts.setup.doctor import diagnose
from gitsentry.memory import facts
from gitsentry.ops import proposals
from gitsentry.ops.context import context
from gitsentry.ops.replay import Action
from gitsentry.ops.replay import replay as replay_session
from gitsentry.ops.restore import restore as restore_point
from gitsentry.ops.search import search
from gitsentry.ops.sessions import sessions as list_sessions
from gitsentry.ops.sessions import stats
from gitsentry.ops.show import Shown, show
from gitsentry.ops.status import overview
from gitsentry.plugins.run import call_all
from gitsentry.project import Project
from gitsentry.recorder import read
from gitsentry.recorder.breaker import settings as breaker
from gitsentry.recorder.breaker.status import tripped
from gitsentry.recorder.stats import month, spend
from gitsentry.savepoints import points
from gitsentry.sync.status import status as sync_status

EVENT_KINDS = kinds_with(event=True)
PAGE, TURNS_A_PAGE = 50, 25
PANEL_SECONDS, PANEL_ROWS = 20.0, 500
Offset = Annotated[int, Meta(ge=0, le=1 << 31)]
Json = dict[str, Any]


def pulse(project: Project) -> object:
    """Differs from its last value when there is something new to show."""
    latest = [(s.id, s.last_activity, s.turns, s.calls) for s in read.sessions(project, limit=1)]
    return project.catalog.position(), latest


def summary(project: Project) -> Json:
    yesterday = clock.iso(time.time() - 86400)
    recent = {
        kind: len(project.catalog.find(kinds=[kind], since=yesterday, order="time", limit=1000))
        for kind in ("risk", "block")
    }
    return {
        "name": os.path.basename(project.repo.root),
        "branch": project.repo.head().branch,
        "session": next(map(_session, list_sessions(project, limit=1)), None),
        "month": month(project),
        "point": points.latest(project),
        "recent": recent,
        "trips": tripped(project),
    }


def timeline(
    project: Project, kinds: Sequence[str] = EVENT_KINDS, session: str = "", before: str = ""
) -> Json:
    """`before` is the `next` of the page before."""
    wanted = [kind for kind in EVENT_KINDS if kind in kinds]
    last = project.catalog.resolve(before) if before else None
    found = (
        project.catalog.find(kinds=wanted, session=session, before=last, limit=PAGE + 1)
        if wanted
        else []
    )
    return {"items": found[:PAGE], "next": found[PAGE - 1].id if len(found) > PAGE else ""}


def sessions(project: Project, offset: Offset = 0) -> Json:
    found = list_sessions(project, limit=PAGE + 1, offset=offset)
    following = offset + PAGE if len(found) > PAGE else 0
    return {"items": list(map(_session, found[:PAGE])), "next": following}


def replay(project: Project, id: str, offset: Offset = 0) -> Json:
    found = replay_session(project, id, limit=TURNS_A_PAGE + 1, offset=offset)
    # The extra turn or call says that there is more, and where this page's prompts end.
    ends = [step.turn.time for step in found.turns[TURNS_A_PAGE:]]
    ends = ends or [action.call.time for action in found.calls[TURNS_A_PAGE:]]
    turns, calls = found.turns[:TURNS_A_PAGE], found.calls[:TURNS_A_PAGE]
    shown = [step.turn.time for step in turns] or [action.call.time for action in calls]
    start = shown[0] if offset and shown else ""
    return {
        "session": _session(found.session),
        "children": list(map(_session, found.children)),
        "prompts": [p for p in found.prompts if start <= p.time < min(ends, default="9")],
        "turns": [step.turn._asdict() | {"calls": list(map(_call, step.calls))} for step in turns],
        "calls": list(map(_call, calls)),
        "next": offset + TURNS_A_PAGE if ends else 0,
    }


def cost(project: Project, days: Annotated[int, Meta(ge=1, le=366)] = 30) -> Json:
    now = time.time()
    span = [clock.iso(now - back * 86400)[:10] for back in reversed(range(days))]
    found = stats(project, since=f"{span[0]}T00:00:00Z")
    return found._asdict() | {
        "days": span,
        "month_by_day": spend(project, "day", since=found.month.month),
        "session_limit": project.settings.get(breaker.MAX_COST) or None,
    }


def memory(project: Project, query: Annotated[str, Meta(max_length=2000)] = "") -> Json:
    """With no query, the newest that are in force."""
    if query.strip():
        hits, notes = search(project, query, limit=PAGE)
        return {"items": hits, "notes": notes}
    found = facts.current(project, project.catalog.find(kinds=KNOWLEDGE_KINDS, limit=4 * PAGE))
    return {"items": found[:PAGE], "notes": []}


def record(project: Project, id: str) -> Shown:
    return show(project, id, edges=("relates",))


def health(project: Project) -> Json:
    now = overview(project)
    return {
        "level": now.level,
        "unsaved": now.unsaved,
        "warnings": now.warnings,
        "context": context(project),
        "sync": sync_status(project),
    }


def checks(project: Project) -> object:
    """Slow: it runs each hook, and verifies the chain."""
    return diagnose(project)


def panels(project: Project) -> list[Json]:
    found = []
    for name, table, error in call_all(project, "panel", PANEL_SECONDS):
        if error:
            found.append({"title": name, "error": error})
        elif table:
            rows = table["rows"]
            found.append(table | {"rows": rows[:PANEL_ROWS], "total": len(rows)})
    return found


def open_proposals(project: Project) -> list[proposals.Proposal]:
    return [p._replace(evidence=()) for p in proposals.proposals(project)[:PAGE]]


def restore(project: Project, id: str, paths: Sequence[str] = (), confirmed: bool = False) -> Json:
    """Unconfirmed, it only says what it would do."""
    result = restore_point(project, id, paths, dry_run=not confirmed, session="")
    since = clock.iso(time.time() - 300)
    lately = read.sessions(project, since=since, worktree=project.repo.worktree, hooked=True)
    return result._asdict() | {"working": [s.name for s in lately if not s.ended]}


def approve(project: Project, id: str, text: str | None = None) -> proposals.Promoted:
    return proposals.approve(project, id, text=text)


def _session(session: read.Summary) -> Json:
    return session._replace(transcript="")._asdict() | {"tokens": session.tokens}


def _call(action: Action) -> Json:
    """Pieces of files are left out: the diff shows them, redacted with the whole file in view."""
    call = action.call
    if call.kind in ("read", "write"):
        call = call._replace(
            input="" if call.paths else call.input, output=call.output if call.failed else ""
        )
    return call._asdict() | {"changes": action.changes}


QUERIES: dict[str, Callable[..., object]] = {
    "pulse": pulse,
    "summary": summary,
    "timeline": timeline,
    "diff": diff,
    "sessions": sessions,
    "replay": replay,
    "cost": cost,
    "memory": memory,
    "record": record,
    "health": health,
    "checks": checks,
    "panels": panels,
    "proposals": open_proposals,
    "restore": restore,
    "approve": approve,
    "reject": proposals.reject,
}
