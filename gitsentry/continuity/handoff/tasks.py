"""Open tasks: the agent's own list, and the top section of TASKS.md."""

import re
from collections.abc import Mapping
from typing import Any

from gitsentry.base import disk
from gitsentry.base.errors import SentryError
from gitsentry.base.events import Tool
from gitsentry.base.scrub import Redact
from gitsentry.base.text import one_line
from gitsentry.continuity.handoff import session_state
from gitsentry.orders.documents import inside
from gitsentry.project import Project

# The tools that replace the whole list (Claude Code, OpenCode, Gemini CLI, Codex), and the rest.
TOOLS = ("TodoWrite", "todowrite", "write_todos", "update_plan", "TaskCreate", "TaskUpdate")
_OVER = ("completed", "cancelled", "deleted")
MOST = 15


def note(project: Project, session: str, tool: Tool) -> None:
    with session_state.state(project, session).edit() as known:
        known["tasks"] = after(known.get("tasks", {}), tool, project.redact)


def after(tasks: dict[str, list[str]], tool: Tool, redact: Redact) -> dict[str, list[str]]:
    """Id -> [text, status], once `tool` has run."""
    items = tool.input.get("todos", tool.input.get("plan"))
    if isinstance(items, list):
        tasks = {
            str(n): _task(item, redact) for n, item in enumerate(items) if isinstance(item, dict)
        }
    elif tool.name == "TaskCreate":
        made = tool.output.get("task") if isinstance(tool.output, dict) else None
        id = made.get("id") if isinstance(made, dict) else tool.id
        tasks = tasks | {str(id): _task(tool.input, redact)}
    elif (id := str(tool.input.get("taskId"))) in tasks:
        changed = zip(_task(tool.input, redact), tasks[id], strict=True)
        tasks = tasks | {id: [new or old for new, old in changed]}
    return {id: task for id, task in tasks.items() if task[0] and task[1] not in _OVER}


def open_tasks(project: Project, session: str) -> list[str]:
    tasks = session_state.read(project, session).get("tasks", {}).values()
    own = [text + " (in progress)" * (status == "in_progress") for text, status in tasks]
    return (own or _from_file(project))[:MOST]


def _task(item: Mapping[str, Any], redact: Redact) -> list[str]:
    names = ("content", "subject", "step", *(() if "taskId" in item else ("description",)))
    text = next((str(item[name]) for name in names if item.get(name)), "")
    return [one_line(redact(text), 160) if text else "", str(item.get("status", ""))]


def _from_file(project: Project) -> list[str]:
    try:
        text = disk.read_text(path) if (path := inside(project.repo, "TASKS.md")) else ""
    except SentryError:
        return []
    near = re.split(r"(?im)^#+ *(?:later|backlog|someday|done)\b", text)[0]
    unticked = re.findall(r"(?m)^[ \t]*[-*+] \[ \] +(.+)", near)[:5]
    return [one_line(project.redact(task), 160) for task in unticked]
