"""Judging a tool call, and saving before it."""

from gitsentry.events import Answer, Event
from gitsentry.project import Project


def before_tool(project: Project, event: Event, answer: Answer) -> None:
    tool = event.tool
    if not tool or tool.kind == "read" or answer.decision == "deny":
        return
    if tool.kind == "shell":
        from gitsentry.guard.shell.readonly import is_read_only
        from gitsentry.guard.shell.walk import trace

        if is_read_only(trace(tool.command, event.cwd, tool.dialect)):
            return
    from gitsentry.savepoints.checkpoint import checkpoint

    message = f"before: {tool.command or tool.name}"
    checkpoint(project, reason="tool", message=message, session=event.session)
