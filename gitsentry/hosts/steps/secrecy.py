"""The steps that keep secrets from the model."""

import re

from gitsentry.base.events import Answer, Event, Tool
from gitsentry.detect.redaction import MARK, redact, redact_json
from gitsentry.detect.settings import REDACT_OUTPUT
from gitsentry.hosts import failed_output
from gitsentry.project import Project

_MOST_HELD = 20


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
