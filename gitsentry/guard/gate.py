"""Before a tool call: refuse it, ask about it, or save what it could destroy and let it run."""

from collections.abc import Iterator

from gitsentry.base.events import Answer, Event, Tool
from gitsentry.base.paths import real
from gitsentry.guard.access import refusals
from gitsentry.guard.permissions import check_path, check_tool
from gitsentry.guard.policy import hold_call
from gitsentry.project import Project
from gitsentry.shell.readonly import may_change_files
from gitsentry.shell.walk import trace

OWN_TOOLS = "mcp__gitsentry__"


def before_tool(project: Project, event: Event, tool: Tool, answer: Answer) -> None:
    """What changes nothing returns from here, before the rules or the store are loaded."""
    cwd = real(event.cwd)
    hold_call(project, tool, answer)
    if answer.decision == "deny":
        return
    if refusals := list(
        dict.fromkeys(_refusals(project, tool, cwd, f"{event.host}/{event.agent_type}"))
    ):
        from gitsentry.guard.protect import refuse

        refuse(project, event, tool, answer, ". ".join(refusals[:3]))
    elif may_change_files(tool, cwd) and not tool.name.startswith(OWN_TOOLS):
        from gitsentry.guard.protect import protect

        protect(project, event, tool, answer)


def _refusals(project: Project, tool: Tool, cwd: str, agent: str) -> Iterator[str]:
    found = [check_tool(project, tool.name, agent)]
    found += (check_path(project, path, "read", agent) for path in tool.reads)
    found += (check_path(project, edit.path, "write", agent) for edit in tool.edits)
    yield from filter(None, found)
    if tool.kind == "shell":
        yield from refusals(project, trace(tool.command, cwd, tool.dialect), agent)
