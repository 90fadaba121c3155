"""Tools for a session's context and handoff."""

from gitsentry.mcp.replies import Texts
from gitsentry.ops.context import context
from gitsentry.ops.handoff import handoff as _handoff
from gitsentry.project import Project


def check_context(project: Project) -> object:
    """How full this session's context window is."""
    found = context(project)
    return found or "No agent session has been recorded here, so its context is unknown."


def handoff(project: Project, summary: str = "", remaining: Texts = ()) -> object:
    """Leave a handoff for the next session. The facts are added for you."""
    written = _handoff(project, summary, remaining)
    return {"id": written["id"], "prompt": written["prompt"]}
