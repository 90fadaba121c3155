"""What the page can ask for and do. Each function's keywords are its request's fields."""

from collections.abc import Callable, Sequence
from typing import Annotated, Any

from msgspec import Meta

from gitsentry.base.text import one_line
from gitsentry.changes import timeline as changes_made
from gitsentry.changes.model import Change
from gitsentry.dashboard.diffs import diff
from gitsentry.hosts.setup import agents
from gitsentry.hosts.setup.doctor import diagnose
from gitsentry.hosts.setup.hosts import HOSTS
from gitsentry.memory.remember import inside
from gitsentry.ops import attribution, changes, memories, proposals, records, worktrees
from gitsentry.ops import files as file_ops
from gitsentry.ops import restore as restoring
from gitsentry.ops import sessions as session_ops
from gitsentry.ops import timeline as events
from gitsentry.ops.context import context
from gitsentry.ops.glance import glance, pulse
from gitsentry.ops.lost import lost as find_lost
from gitsentry.ops.replay import Action
from gitsentry.ops.replay import replay as replay_session
from gitsentry.ops.status import overview
from gitsentry.plugins.run import call_all
from gitsentry.project import Project
from gitsentry.recorder import read
from gitsentry.sync.status import status as sync_status

PAGE, TURNS_A_PAGE, FILES = 50, 25, 200
PANEL_SECONDS, PANEL_ROWS = 20.0, 500
Offset = Annotated[int, Meta(ge=0, le=1 << 31)]
Words = Annotated[str, Meta(max_length=2000)]
# Empty to ask what would change; then that answer's `listing`, to do exactly that.
Confirmed = Annotated[str, Meta(pattern="^([0-9a-f]{16})?$")]
Json = dict[str, Any]


def summary(project: Project) -> Json:
    hooked = {**agents.installed(Project.user_wide(lenient=True)), **agents.installed(project)}
    return glance(project)._asdict() | {"agents": [HOSTS[name].title for name in hooked]}


def timeline(
    project: Project, kinds: Sequence[str] = events.KINDS, session: str = "", before: str = ""
) -> events.Page:
    return events.timeline(project, kinds, session, before, PAGE)


def sessions(project: Project, query: Words = "", offset: Offset = 0) -> Json:
    found = session_ops.titled(project, query, limit=PAGE + 1, offset=offset)
    return {"items": found[:PAGE], "next": offset + PAGE if len(found) > PAGE else 0}


def at_work(project: Project) -> Json:
    trees = [] if project.is_global else worktrees.worktrees(project)
    return {"worktrees": trees, "overlaps": worktrees.overlaps(trees)}


def replay(project: Project, id: str, offset: Offset = 0) -> Json:
    found = replay_session(project, id, limit=TURNS_A_PAGE + 1, offset=offset)
    # The extra turn or call says that there is more, and where this page's prompts end.
    ends = [step.turn.time for step in found.turns[TURNS_A_PAGE:]]
    ends = ends or [action.call.time for action in found.calls[TURNS_A_PAGE:]]
    turns, calls = found.turns[:TURNS_A_PAGE], found.calls[:TURNS_A_PAGE]
    shown = [step.turn.time for step in turns] or [action.call.time for action in calls]
    start = shown[0] if offset and shown else ""
    return {
        "session": session_ops.with_title(project, found.session),
        "children": [{"id": child.id, "name": child.name} for child in found.children],
        "changed": bool(changes_made.find(project, session=found.session.id, limit=1)),
        "prompts": [p for p in found.prompts if start <= p.time < min(ends, default="9")],
        "turns": [step.turn._asdict() | {"calls": list(map(_call, step.calls))} for step in turns],
        "calls": list(map(_call, calls)),
        "next": offset + TURNS_A_PAGE if ends else 0,
    }


def cost(project: Project, period: session_ops.Period = "month") -> Json:
    return session_ops.spending(project, period)


def memory(project: Project, query: Words = "", page: str = "") -> memories.Page:
    return memories.memories(project, query, page, PAGE)


def correct(project: Project, id: str, text: str) -> object:
    return records.correct(memories.brain_of(project, id), id, text)


def forget(project: Project, id: str) -> Json:
    return {"ids": [one.id for one in records.forget(memories.brain_of(project, id), id)]}


def files(project: Project, query: Words = "") -> Json:
    found = file_ops.files(project, query)
    return {"items": found[:FILES], "total": len(found)}


def why(project: Project, path: str, line: int) -> Json:
    found = attribution.why(project, inside(project, path), line).as_json()
    subject = found["subject"] and project.redact(found["subject"])
    recorded = bool(found["session"] and read.summary(project, found["session"]))
    return found | {"subject": subject, "recorded": recorded}


def lost(project: Project) -> Json:
    found = find_lost(project)
    return {"items": found[:FILES], "total": len(found)}


def health(project: Project) -> Json:
    now = None if project.is_global else overview(project)
    return {
        "level": project.level,
        "unsaved": now and now.unsaved,
        "warnings": now.warnings if now else [],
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


def restore(
    project: Project, id: str, paths: Sequence[str] = (), confirmed: Confirmed = ""
) -> Json:
    result = restoring.restore(
        project, id, paths, dry_run=not confirmed, session="", expected=confirmed, by_agent=False
    )
    return result._asdict() | {"working": session_ops.at_work_lately(project)}


def take_back(project: Project, saved: str, confirmed: Confirmed = "") -> Json:
    result = restoring.take_back(
        project, saved, dry_run=not confirmed, session="", expected=confirmed
    )
    return result._asdict() | {"working": session_ops.at_work_lately(project)}


def revert(
    project: Project, step: str = "", prompt: str = "", session: str = "", confirmed: Confirmed = ""
) -> Json:
    ids = [step] if step else []
    result = changes.revert(
        project,
        ids,
        prompt=prompt,
        session=session,
        dry_run=not confirmed,
        expected=confirmed,
        by_agent=False,
    )
    chosen = [changes_made.named(project, id)[0] for id in result.changes]
    return result._asdict() | {
        "dry_run": result.dry_run or bool(result.conflicts),
        "steps": _steps(project, chosen),
        "conflicts": [c._asdict() | {"later": _steps(project, c.later)} for c in result.conflicts],
        "working": session_ops.at_work_lately(project),
    }


def approve(project: Project, id: str, text: str | None = None) -> proposals.Promoted:
    return proposals.approve(project, id, text=text)


def _steps(project: Project, found: Sequence[Change]) -> list[Json]:
    listed = changes.listed(project, found)
    return [{"id": one.change.id, "text": one_line(one.summary)} for one in listed]


def _call(action: Action) -> Json:
    """Pieces of files are left out: the diff shows them, redacted with the whole file in view."""
    call = action.call
    if call.kind in ("read", "write"):
        call = call._replace(
            input="" if call.paths else call.input, output=call.output if call.failed else ""
        )
    return call._asdict() | {"changes": action.changes, "steps": action.ids}


QUERIES: dict[str, Callable[..., object]] = {
    "pulse": pulse,
    "summary": summary,
    "timeline": timeline,
    "event": events.event,
    "diff": diff,
    "sessions": sessions,
    "at_work": at_work,
    "replay": replay,
    "cost": cost,
    "memory": memory,
    "record": memories.reviewed,
    "files": files,
    "blame": file_ops.annotated,
    "why": why,
    "lost": lost,
    "health": health,
    "checks": checks,
    "panels": panels,
    "proposals": open_proposals,
    "restore": restore,
    "take_back": take_back,
    "revert": revert,
    "resume": session_ops.resume,
    "correct": correct,
    "forget": forget,
    "approve": approve,
    "reject": proposals.reject,
    "reopen": proposals.reopen,
}
