"""Taking a save point on request."""

from gitsentry.project import Project, current_session
from gitsentry.savepoints.checkpoint import Saved, checkpoint


def save(project: Project, message: str = "") -> Saved:
    """One with a message never expires."""
    named, session = bool(message.strip()), current_session()
    return checkpoint(project, reason="manual", message=message, named=named, session=session)
