"""When the person sends a prompt."""

from gitsentry.base.events import Answer, Event
from gitsentry.config.general import EVERYTHING
from gitsentry.detect.settings import REDACT_OUTPUT
from gitsentry.hosts.steps import changes, learning, plugins, progress
from gitsentry.hosts.steps.step import AgentSteps
from gitsentry.memory.settings import INJECT
from gitsentry.ops.routing import route
from gitsentry.project import Project
from gitsentry.routing.code_lines import FIRST_TASK, is_task
from gitsentry.routing.delivery import Context
from gitsentry.secrets import prompts


def _hold_secrets(project: Project, event: Event, answer: Answer) -> None:
    if not project.settings.get(REDACT_OUTPUT):
        return
    files = [*prompts.mentioned(event.text, event.cwd), *event.attached]
    if reason := prompts.objection(project, event.session, event.text, files):
        answer.deny(reason)
    else:
        progress.before_model_call(project, event, answer)


def _hand_over_route(project: Project, event: Event, answer: Answer) -> None:
    if project.level < EVERYTHING or answer.decision or not project.settings.get(INJECT):
        return
    with Context(project, event.session, event.agent).telling() as told:
        if code := FIRST_TASK not in told and is_task(event.text):
            told.append(FIRST_TASK)
        found = route(
            project,
            event.text,
            told=told,
            code=code,
            wait=False,
            host=event.host,
            session=event.session,
        )
        told += (item.id for item in found.items)
    if found.text:
        answer.context.append(found.text)


STEPS: AgentSteps = {
    "secrets": _hold_secrets,
    "breaker": progress.record_and_judge,
    "orders": progress.remind_of_directives,
    "savepoints": progress.save_if_due,
    "continuity": progress.watch_context,
    "lessons": learning.keep_rules,
    "memory": _hand_over_route,
    "reverts": changes.tell_of_reverts,
    "plugins": plugins.monitor,
    "changes": changes.note_session,
}
