"""After an agent's tool call."""

from functools import partial

from gitsentry.base.events import Answer, Event
from gitsentry.base.paths import real
from gitsentry.config.general import EVERYTHING
from gitsentry.hosts.steps import progress, secrecy
from gitsentry.hosts.steps.step import AgentSteps
from gitsentry.project import Project
from gitsentry.routing.large_reads import advice
from gitsentry.shell.readonly import may_change_files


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


def _after_change(name: str, project: Project, event: Event, answer: Answer) -> None:
    if event.tool and may_change_files(event.tool, real(event.cwd)):
        from gitsentry.hosts.steps import after_change

        after_change.STEPS[name](project, event, answer)


STEPS: AgentSteps = {
    "breaker": progress.record_and_judge,
    "size of change": partial(_after_change, "size of change"),
    "secrets": secrecy.redact_output,
    "orders": progress.remind_of_directives,
    "changes": partial(_after_change, "changes"),
    "guard": partial(_after_change, "guard"),
    "savepoints": progress.save_if_due,
    "continuity": progress.watch_context,
    "memory": _follow_moved_files,
    "peek": _suggest_peek,
}
