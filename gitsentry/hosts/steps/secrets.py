"""Keeping secrets out of commits, pushes, an agent's edits and the model's context."""

import re
from typing import TYPE_CHECKING

from gitsentry.base.events import Answer, Edit, Event, GitHook, Tool
from gitsentry.project import Project

if TYPE_CHECKING:
    from gitsentry.secrets.findings import Finding

# Below this line, `commit --verbose` shows the diff, which is no part of the message.
_SCISSORS = rb"(?m)^\S+ -{24} >8 -{24}\r?$"


def pre_commit(project: Project, hook: GitHook, answer: Answer) -> None:
    from gitsentry.secrets.scan import scan_staged

    _settle(project, scan_staged(project, allowed=True), "commit", answer)


pre_merge_commit = pre_applypatch = pre_commit


def commit_msg(project: Project, hook: GitHook, answer: Answer) -> None:
    from gitsentry.secrets.scan import scan_message

    with open(hook.args[0], "rb") as file:
        message = re.split(_SCISSORS, file.read())[0]
    _settle(project, scan_message(project, message, allowed=True), "commit", answer)


def pre_push(project: Project, hook: GitHook, answer: Answer) -> None:
    from gitsentry.secrets.history import in_push

    _settle(project, in_push(project, hook.args[0], hook.stdin), "push", answer)


def _settle(project: Project, findings: "list[Finding]", action: str, answer: Answer) -> None:
    if findings:
        from gitsentry.secrets.verdict import settle

        if reason := settle(project, findings, action):
            answer.deny(reason)


def before_tool(project: Project, event: Event, answer: Answer) -> None:
    tool = event.tool
    if not tool or tool.kind not in ("write", "shell"):
        return
    edits = tool.edits or _shell_edits(tool, event.cwd)
    doubtful = _may_override(tool, event.cwd)
    if not edits and not doubtful:
        return
    from gitsentry.secrets.edits import judge_command, judge_edits

    objections, passed = judge_edits(project, edits)
    if doubtful and not objections:
        objections = judge_command(tool.command, edits)
    for objection in objections:
        (answer.deny if objection.decision == "deny" else answer.ask)(objection.reason)
    if objections or passed:
        from gitsentry.secrets.verdict import record, record_objection

        record(project, "override", passed, "write", event.session)
        for objection in objections:
            record_objection(project, objection, event.session)


def _may_override(tool: Tool, cwd: str) -> bool:
    lower = tool.command.lower()
    if not any(word in lower for word in ("allow", "whitelist", "secrets", "[redacted:")):
        return False
    from gitsentry.shell.readonly import is_read_only
    from gitsentry.shell.walk import trace

    return not is_read_only(trace(tool.command, cwd, tool.dialect))


def _shell_edits(tool: Tool, cwd: str) -> tuple[Edit, ...]:
    if tool.kind != "shell":
        return ()
    from gitsentry.shell.writes import writes

    found = writes(tool.command, cwd, tool.dialect)
    return tuple(Edit(write.path, write.text, None if write.whole else "") for write in found)


def after_tool(project: Project, event: Event, answer: Answer) -> None:
    tool = event.tool
    if not tool or not tool.output:
        return
    from gitsentry.detect.redaction import MARK, redact_json
    from gitsentry.detect.settings import REDACT_OUTPUT, RULES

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
