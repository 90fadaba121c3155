"""Tools for a session's context and handoff."""

from gitsentry.continuity.context.gauge import check_context as _check_context
from gitsentry.continuity.handoff.api import handoff as _handoff
from gitsentry.mcp.replies import Texts
from gitsentry.project import Project, current_session


def check_context(project: Project) -> object:
    """How full this session's context window is."""
    found = _check_context(project, current_session()) or _check_context(project)
    return found or "No agent session has been recorded here, so its context is unknown."


def handoff(project: Project, summary: str = "", remaining: Texts = ()) -> object:
    """Leave a handoff for the next session. The facts are added for you."""
    written = _handoff(project, summary, remaining, session=current_session())
    return {"id": written["id"], "prompt": written["prompt"]}
