"""After all the calls of one reply."""

from gitsentry.base.events import Answer, Event
from gitsentry.hosts.steps import plugins, progress
from gitsentry.hosts.steps.step import AgentSteps
from gitsentry.project import Project


def _drop_refused(project: Project, event: Event, answer: Answer) -> None:
    if failed := [tool for tool in event.batch if tool.failed]:
        from gitsentry.changes import calls

        calls.refused(project, event, failed)


STEPS: AgentSteps = {
    "breaker": progress.record_and_judge,
    "secrets": progress.before_model_call,
    "changes": _drop_refused,
    "continuity": progress.watch_context,
    "plugins": plugins.deliver_if_blocked,
}
