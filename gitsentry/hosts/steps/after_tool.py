"""After an agent's tool call, and after all the calls of one reply."""

import re

from gitsentry.base.events import Answer, Event
from gitsentry.config.general import EVERYTHING, SMALL_BETS
from gitsentry.detect.redaction import MARK, redact_json
from gitsentry.detect.settings import REDACT_OUTPUT, RULES
from gitsentry.guard import gate
from gitsentry.hosts.steps import plugins, progress
from gitsentry.hosts.steps.step import AgentSteps
from gitsentry.project import Project
from gitsentry.routing.large_reads import advice


def _redact_output(project: Project, event: Event, answer: Answer) -> None:
    tool = event.tool
    if not tool or not tool.output:
        return
    if not project.settings.get(REDACT_OUTPUT):
        return
    name = re.split(r"[\\/]", tool.reads[0])[-1] if tool.reads else ""
    redacted = redact_json(tool.output, name, project.settings.get(RULES))
    if redacted == tool.output:
        return
    answer.output = redacted
    if tool.kind != "write" and not tool.failed:
        with project.session_state(event.session, "secrets").edit() as told:
            if not told.get(event.agent):
                told[event.agent] = True
                answer.context.append(
                    f"gitsentry: each {MARK}…] in tool output stands for a secret that is hidden "
                    "from the model. Files still hold the real values."
                )


def _check_size_of_change(project: Project, event: Event, answer: Answer) -> None:
    if event.tool and event.tool.kind != "read" and project.level >= SMALL_BETS:
        gate.after_tool(project, event, event.tool, answer)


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


STEPS: dict[str, AgentSteps] = {
    "after_tool": {
        "breaker": progress.record_and_judge,
        "secrets": _redact_output,
        "orders": progress.remind_of_directives,
        "guard": _check_size_of_change,
        "savepoints": progress.save_if_due,
        "continuity": progress.watch_context,
        "memory": _follow_moved_files,
        "peek": _suggest_peek,
    },
    "after_batch": {
        "breaker": progress.record_and_judge,
        "continuity": progress.watch_context,
        "plugins": plugins.deliver_if_blocked,
    },
}
