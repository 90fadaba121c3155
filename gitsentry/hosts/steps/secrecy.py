"""The steps that keep secrets from the model."""

import re

from gitsentry.base.events import Answer, Event, Tool
from gitsentry.detect.redaction import MARK, redact, redact_json
from gitsentry.detect.settings import REDACT_OUTPUT
from gitsentry.hosts import failed_output
from gitsentry.project import Project
from gitsentry.secrets import prompts

_MOST_HELD = 20
_UNHIDDEN = (
    "gitsentry: the output of a failed call holds a secret that could not be hidden, so the turn "
    "was stopped before the model saw it. Going on in this conversation sends it; "
    "/rewind or /clear does not."
)


def redact_output(project: Project, event: Event, answer: Answer) -> None:
    tool = event.tool
    if not tool or not tool.output or not project.settings.get(REDACT_OUTPUT):
        return
    name = re.split(r"[\\/]", tool.reads[0])[-1] if tool.reads else ""
    rules = project.secret_rules(look_again=_may_touch_env_file(tool))
    redacted = redact_json(tool.output, name, rules)
    if redacted == tool.output:
        return
    answer.output = redacted
    with project.session_state(event.session, "secrets").edit() as state:
        if tool.failed:
            # An error that quotes the call tells the model nothing new.
            if event.host == "claude" and redact_json(tool.input, "", rules) == tool.input:
                state[f"unhidden {event.agent}"] = True
        elif tool.kind != "write" and not state.get(f"told {event.agent}"):
            state[f"told {event.agent}"] = True
            answer.context.append(
                f"gitsentry: each {MARK}…] in tool output stands for a secret that is hidden "
                "from the model. Files still hold the real values."
            )


def _may_touch_env_file(tool: Tool) -> bool:
    words = (tool.command, *tool.reads, *(edit.path for edit in tool.edits))
    return any(re.search(r"(?i)\.env(?:rc)?\b|\.vars\b", word) for word in words)


def hold_prompt(project: Project, event: Event, answer: Answer) -> None:
    if not project.settings.get(REDACT_OUTPUT):
        return
    files = [*prompts.mentioned(event.text, event.cwd), *event.attached]
    if reason := prompts.objection(project, event.session, event.text, files):
        answer.deny(reason)
    else:
        before_model_call(project, event, answer)


def watch_shells(project: Project, event: Event, answer: Answer) -> None:
    if event.host == "claude" and project.settings.get(REDACT_OUTPUT):
        failed_output.watch_shells(project)


def hold_notification(project: Project, event: Event, answer: Answer) -> None:
    """A background task's lines cannot be rewritten, so they follow later, as context."""
    if project.settings.get(REDACT_OUTPUT):
        redacted = redact(event.text, "", project.secret_rules())
        if redacted != event.text:
            answer.deny("gitsentry: a background task printed a secret, which is hidden.")
            with project.session_state(event.session, "secrets").edit() as state:
                state["held"] = [*state.get("held", ()), redacted][-_MOST_HELD:]


def before_model_call(project: Project, event: Event, answer: Answer) -> None:
    document = project.session_state(event.session, "secrets")
    waiting = document.read()
    if "held" not in waiting and f"unhidden {event.agent}" not in waiting:
        return
    with document.edit() as state:
        if state.pop(f"unhidden {event.agent}", None) and event.kind == "after_batch":
            answer.stop(_UNHIDDEN)
            answer.notices.append(_UNHIDDEN)
        elif not event.agent:
            answer.context += state.pop("held", ())
