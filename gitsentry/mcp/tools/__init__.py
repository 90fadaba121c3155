"""The tools. Each takes the project first. A model reads its docstring in every session."""

from collections.abc import Callable
from typing import Literal

from gitsentry.mcp.tools import checks, memory, savepoints, sessions

TOOLS: dict[Callable[..., object], Literal["reads", "adds", "destroys"]] = {
    checks.check_git: "reads",
    sessions.check_context: "reads",
    checks.check_rules: "reads",
    checks.size_task: "reads",
    checks.scan_security: "reads",
    memory.recall: "reads",
    memory.recall_context: "reads",
    memory.route: "reads",
    checks.health: "reads",
    checks.peek: "reads",
    memory.remember: "adds",
    sessions.handoff: "adds",
    savepoints.checkpoint: "adds",
    savepoints.restore: "destroys",
}
