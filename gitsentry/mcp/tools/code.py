"""Tools that find the way through the code."""

from gitsentry.mcp.replies import brief
from gitsentry.ops import code_map
from gitsentry.project import Project


def locate(project: Project, text: str = "", limit: int = code_map.FILES) -> object:
    """Files, symbols and tests that a task or traceback is about. No text: a repository map."""
    if text.strip():
        return code_map.locate(project, text, limit)
    return code_map.repository_map(project)["text"]


def symbol(project: Project, name: str) -> object:
    """Definitions, callers and callees of a function, class or Class.method."""
    return brief(code_map.symbol(project, name))
