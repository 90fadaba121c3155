"""Before an agent's tool call. Steps that can refuse it come before those that prepare for it.

Without a resident process each call loads this anew, so what few calls need is imported late.
"""

import time

from gitsentry.base import clock
from gitsentry.base.events import Answer, Edit, Event, Tool
from gitsentry.base.paths import real
from gitsentry.brain.record import Record
from gitsentry.config.general import EVERYTHING
from gitsentry.continuity.context.settings import BLOCK
from gitsentry.continuity.handoff import session_state
from gitsentry.detect.settings import REDACT_OUTPUT
from gitsentry.guard import gate
from gitsentry.hosts.steps import plugins
from gitsentry.hosts.steps.step import AgentSteps
from gitsentry.memory.settings import GATE
from gitsentry.orders.settings import has_rules
from gitsentry.project import Project
from gitsentry.recorder.breaker.settings import ALLOWED_TOOLS, BLOCKED_TOOLS
from gitsentry.recorder.breaker.status import held
from gitsentry.recorder.breaker.tools import refusal
from gitsentry.routing.before_edit import warning_for
from gitsentry.routing.delivery import Context
from gitsentry.shell.readonly import is_read_only, may_change_files
from gitsentry.shell.walk import trace
from gitsentry.shell.wrappers import sentry_words
from gitsentry.shell.writes import writes

_GATE_SECONDS = 600
_GATE = (
    "gitsentry: this project asks for its route before the first change. Call the `route` tool, "
    'or run `git sentry route "<the task>"`, then repeat this call. This is asked only once.'
)


def _hold_if_stopped(project: Project, event: Event, answer: Answer) -> None:
    if project.level < EVERYTHING or not event.tool:
        return
    lists = project.settings.get(ALLOWED_TOOLS), project.settings.get(BLOCKED_TOOLS)
    if trip := held(project, event.session):
        answer.stop(f"gitsentry: {trip.message}")
    elif reason := refusal(event.tool.name, *lists):
        answer.deny(f"gitsentry: {reason} in this repository.")
        data = {"by": "breaker", "rule": "tools"}
        project.ledger.append(
            Record("block", f"Refused: {reason}", session=event.session, data=data)
        )


def _block_secrets(project: Project, event: Event, answer: Answer) -> None:
    if not (tool := event.tool):
        return
    written = tool.edits or _shell_edits(tool, event.cwd)
    started = trace(tool.command, event.cwd, tool.dialect).calls if tool.command else ()
    overrides = _may_override(tool, event.cwd)
    exposes = _goes_unredacted(event, tool) and project.settings.get(REDACT_OUTPUT)
    if not (written or overrides or exposes or any(map(sentry_words, started))):
        return
    from gitsentry.secrets import calls, edits, verdict

    objections, passed = edits.judge_edits(project, written) if written else ([], [])
    if overrides and not objections:
        objections = edits.judge_command(tool.command, written)
    objections += calls.judge_names(project, started)
    if exposes:
        objections += calls.judge_reading(
            project, (*tool.reads, *calls.printed_files(started)), event.host
        )
    for objection in objections:
        (answer.deny if objection.decision == "deny" else answer.ask)(objection.reason)
    if objections or passed:
        verdict.record(project, "override", passed, "write", event.session)
        for objection in objections:
            verdict.record_objection(project, objection, event.session)


def _goes_unredacted(event: Event, tool: Tool) -> bool:
    """Cursor lets no hook change output. Codex calls none while a command is still running."""
    if event.host != "codex" or not tool.command:
        return event.host == "cursor"
    traced = trace(tool.command, event.cwd, tool.dialect)
    words = {word for call in traced.calls for word in call.argv}
    waits = "sleep" in words or ("tail" in words and bool(words & {"-f", "-F", "--follow"}))
    return waits or not is_read_only(traced)


def _may_override(tool: Tool, cwd: str) -> bool:
    lower = tool.command.lower()
    if not any(word in lower for word in ("allow", "whitelist", "secrets", "[redacted:")):
        return False
    return not is_read_only(trace(tool.command, cwd, tool.dialect))


def _shell_edits(tool: Tool, cwd: str) -> tuple[Edit, ...]:
    if tool.kind != "shell":
        return ()
    found = writes(tool.command, cwd, tool.dialect)
    return tuple(Edit(write.path, write.text, None if write.whole else "") for write in found)


def _enforce_rules(project: Project, event: Event, answer: Answer) -> None:
    if event.tool and event.tool.kind in ("write", "shell") and has_rules(project):
        from gitsentry.orders.enforce import act_on, in_tool_call

        act_on(project, in_tool_call(project, event.tool, event.cwd), event.session, answer)


def _guard(project: Project, event: Event, answer: Answer) -> None:
    if event.tool and answer.decision != "deny":
        gate.before_tool(project, event, event.tool, answer)


def _hold_if_full(project: Project, event: Event, answer: Answer) -> None:
    if event.tool and project.settings.get(BLOCK) and session_state.is_kept(project, event):
        from gitsentry.continuity.context.pressure import refuse_when_full

        refuse_when_full(project, event.session, event.tool, answer)


def _tell_of_files(project: Project, event: Event, answer: Answer) -> None:
    tool = event.tool
    if not tool or tool.kind != "write" or answer.decision == "deny" or project.level < EVERYTHING:
        return
    if project.settings.get(GATE) and _route_is_owed(project, event):
        answer.deny(_GATE)
    elif text := warning_for(project, event.session, event.agent, (e.path for e in tool.edits)):
        answer.context.append(text)


def _route_is_owed(project: Project, event: Event) -> bool:
    """True once in a context, so an agent that cannot call `route` still gets on."""
    with Context(project, event.session, event.agent).telling() as told:
        first = "gate" not in told
        told.append("gate")
    asked = project.state("briefing").read().get("asked", "") if first else "9999"
    return bool(asked < clock.iso(time.time() - _GATE_SECONDS))


def _tell_of_partners(project: Project, event: Event, answer: Answer) -> None:
    if event.tool and "commit" in event.tool.command:
        from gitsentry.hosts.steps import code_map

        code_map.tell_of_partners(project, event, event.tool, answer)


def _begin_call(project: Project, event: Event, answer: Answer) -> None:
    if event.tool and may_change_files(event.tool, real(event.cwd)):
        from gitsentry.hosts.steps import changes

        changes.begin_call(project, event, answer)


STEPS: AgentSteps = {
    "breaker": _hold_if_stopped,
    "secrets": _block_secrets,
    "orders": _enforce_rules,
    "guard": _guard,
    "continuity": _hold_if_full,
    "memory": _tell_of_files,
    "code map": _tell_of_partners,
    "plugins": plugins.monitor,
    "changes": _begin_call,
}
