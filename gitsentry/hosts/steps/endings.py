"""When an agent's turn, subagent, context or session ends."""

from gitsentry.base import clock
from gitsentry.base.events import Answer, Event
from gitsentry.config.general import CONTEXT_HEALTH
from gitsentry.continuity.context import pressure
from gitsentry.continuity.handoff import session_state
from gitsentry.continuity.handoff.close import close_session
from gitsentry.hosts.steps import changes, learning, plugins, progress
from gitsentry.hosts.steps.saving import save
from gitsentry.hosts.steps.step import AgentSteps
from gitsentry.orders import directives
from gitsentry.project import Project
from gitsentry.recorder import read
from gitsentry.recorder.filing import file_summary
from gitsentry.recorder.settings import TRACE_ENDPOINT
from gitsentry.routing.delivery import Context
from gitsentry.savepoints.sessions import note_presence
from gitsentry.sync.settings import sync_soon


def _record_turn(project: Project, event: Event, answer: Answer) -> None:
    progress.record_and_judge(project, event, answer)
    if project.settings.get(TRACE_ENDPOINT):
        project.spawn("sessions", "--send-traces")


def _save_turn(project: Project, event: Event, answer: Answer) -> None:
    save(project, answer, "turn", "end of the agent's turn", event.session)


def _note_turn(project: Project, event: Event, answer: Answer) -> None:
    if session_state.is_kept(project, event) and event.text:
        session_state.update(project, event.session, turn_ended=clock.iso())


def _hand_off_before_compaction(project: Project, event: Event, answer: Answer) -> None:
    if session_state.is_kept(project, event):
        pressure.compacting(project, event.session)


def _forget_what_was_told(project: Project, event: Event, answer: Answer) -> None:
    """Not every host starts a session again after a compaction, and none does for a subagent."""
    Context(project, event.session, event.agent).restart()


def _record_session(project: Project, event: Event, answer: Answer) -> None:
    _record_turn(project, event, answer)
    if project.level >= CONTEXT_HEALTH and event.session:
        file_summary(project, event.session)


def _close_directives(project: Project, event: Event, answer: Answer) -> None:
    directives.end_session(project, event.session)


def _note_absence(project: Project, event: Event, answer: Answer) -> None:
    note_presence(project, event.session, False)


def _hand_off(project: Project, event: Event, answer: Answer) -> None:
    if session_state.is_kept(project, event) and (summary := read.summary(project, event.session)):
        close_session(project, summary)


STEPS: dict[str, AgentSteps] = {
    "turn_end": {
        "breaker": _record_turn,
        "savepoints": _save_turn,
        "changes": changes.note_session,
        "continuity": _note_turn,
        "learning": learning.keep_exchange,
        "plugins": plugins.deliver,
    },
    "subagent_end": {"breaker": progress.record_and_judge, "changes": changes.note_session},
    "before_compact": {
        "breaker": progress.record_and_judge,
        "continuity": _hand_off_before_compaction,
        "learning": learning.keep_exchange,
        "memory": _forget_what_was_told,
    },
    "session_end": {
        "breaker": _record_session,
        "orders": _close_directives,
        "savepoints": _note_absence,
        "changes": changes.note_session,
        "continuity": _hand_off,
        "learning": learning.keep_exchange,
        "sync": lambda project, event, answer: sync_soon(project),
        "plugins": plugins.deliver,
    },
}
