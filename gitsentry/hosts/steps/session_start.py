"""When an agent's session starts, is resumed, or goes on after a compaction."""

from gitsentry.base.events import Answer, Event
from gitsentry.config.general import EVERYTHING
from gitsentry.guard import safety
from gitsentry.hosts.claude_client import memory_file
from gitsentry.hosts.installed import broken_hooks
from gitsentry.hosts.steps import changes, code_map, learning, progress, secrecy
from gitsentry.hosts.steps.step import AgentSteps
from gitsentry.ops.update import settings as update
from gitsentry.ops.wake import wake
from gitsentry.project import Project
from gitsentry.routing.delivery import Context, mark_delivered
from gitsentry.routing.library import Library
from gitsentry.savepoints.sessions import note_presence
from gitsentry.sync.settings import sync_soon


def _move_safety_branches(project: Project, event: Event, answer: Answer) -> None:
    safety.migrate(project.repo)


def _note_presence(project: Project, event: Event, answer: Answer) -> None:
    note_presence(project, event.session, True)


def _wake(project: Project, event: Event, answer: Answer) -> None:
    if event.session:
        progress.begin(project, event)
    has_memory = event.host == "claude" and event.transcript
    briefing = wake(
        project,
        session=event.session,
        source=event.source or "startup",
        broken_hooks=broken_hooks(project),
        host_notes=[memory_file(event.transcript)] if has_memory else [],
    )
    if briefing.items:
        answer.context.append(f"From gitsentry, most urgent first:\n{briefing}")
        mark_delivered(project, event.session, [item.id for item in briefing.items if item.id])


def _prepare_routing(project: Project, event: Event, answer: Answer) -> None:
    Context(project, event.session, event.agent).restart(resumed=event.source == "resume")
    if event.source != "compact" and project.level >= EVERYTHING:
        library = Library(project)
        if not library.absent and not library.is_current():
            project.maintain_soon()  # while the person types


def _sync(project: Project, event: Event, answer: Answer) -> None:
    if event.source != "compact":
        sync_soon(project)


def _announce_update(project: Project, event: Event, answer: Answer) -> None:
    if event.source != "compact":
        answer.notices += update.notices(project)


STEPS: AgentSteps = {
    "secrets": secrecy.watch_shells,
    "breaker": progress.record_and_judge,
    "guard": _move_safety_branches,
    "savepoints": _note_presence,
    "changes": changes.note_session,
    "continuity": _wake,
    "memory": _prepare_routing,
    "learning": learning.begin,
    "code map": code_map.index_soon,
    "sync": _sync,
    "update": _announce_update,
}
