"""How full an agent session's context is."""

from gitsentry.continuity.context.gauge import Health, check_context
from gitsentry.project import Project, current_session
from gitsentry.recorder.read import resolve


def context(project: Project, session: str = "") -> Health | None:
    """Of `session`; else of the one that runs this, if recorded; else of this worktree's latest."""
    if session:
        return check_context(project, resolve(project, session).id)
    if project.is_global:  # it has no worktree
        return None
    return check_context(project, current_session()) or check_context(project)
