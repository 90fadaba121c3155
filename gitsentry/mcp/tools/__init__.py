"""The tools. Each takes the project first. A model reads its docstring in every session."""

from collections.abc import Callable
from typing import Literal

from gitsentry.mcp.tools import changes, code, memory, sessions, work

TOOLS: dict[Callable[..., object], Literal["reads", "adds", "destroys"]] = {
    work.check_git: "reads",
    sessions.check_context: "reads",
    work.check_rules: "reads",
    work.size_task: "reads",
    work.scan_security: "reads",
    memory.recall: "reads",
    memory.recall_context: "reads",
    memory.route: "reads",
    memory.memories: "reads",
    work.health: "reads",
    code.locate: "reads",
    code.symbol: "reads",
    work.peek: "reads",
    changes.changes: "reads",
    changes.why: "reads",
    memory.remember: "adds",
    memory.correct: "adds",
    memory.rate: "adds",
    memory.forget: "destroys",
    sessions.handoff: "adds",
    work.checkpoint: "adds",
    work.restore: "destroys",
    changes.revert: "destroys",
}
