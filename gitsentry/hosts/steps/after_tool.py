"""After an agent's tool call."""

from gitsentry.base.events import Answer, Event
from gitsentry.base.paths import real
from gitsentry.config.general import EVERYTHING, SMALL_BETS
from gitsentry.guard import gate
from gitsentry.hosts.steps import progress, secrecy
from gitsentry.hosts.steps.step import AgentSteps
from gitsentry.project import Project
from gitsentry.routing.large_reads import advice


def _check_size_of_change(project: Project, event: Event, answer: Answer) -> None:
    if event.tool and event.tool.kind != "read" and project.level >= SMALL_BETS:
        gate.after_tool(project, event, event.tool, answer)


def _end_call(project: Project, event: Event, answer: Answer) -> None:
    if event.tool and gate.may_change_files(event.tool, real(event.cwd)):
        from gitsentry.hosts.steps import changes

        changes.end_call(project, event, answer)


def _follow_moved_files(project: Project, event: Event, answer: Answer) -> None:
    """A plain `mv` leaves no trace in git's own files."""
    tool = event.tool
    moves = tool and not tool.failed and {"mv", "Move-Item"} & set(tool.command.split())
    if moves and project.level >= EVERYTHING:
        from gitsentry.memory import known_paths, renames

        renames.track(project, force=True)
        known_paths.drop_watch(project)


def _suggest_peek(project: Project, event: Event, answer: Answer) -> None:
    if event.tool and project.level >= EVERYTHING and (text := advice(project, event, event.tool)):
        answer.context.append(text)


STEPS: AgentSteps = {
    "breaker": progress.record_and_judge,
    "secrets": secrecy.redact_output,
    "orders": progress.remind_of_directives,
    "guard": _check_size_of_change,
    "changes": _end_call,
    "savepoints": progress.save_if_due,
    "continuity": progress.watch_context,
    "memory": _follow_moved_files,
    "peek": _suggest_peek,
}
