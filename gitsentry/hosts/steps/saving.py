"""Automatic save points. The one before a tool call is the guard's."""

from gitsentry.base.events import Answer, Event
from gitsentry.project import Project
from gitsentry.savepoints.checkpoint import checkpoint
from gitsentry.savepoints.health import not_covered
from gitsentry.savepoints.points import latest

_NOTHING_AT_STAKE = ("interval", "commit")  # any other save point looks at every file


def save(project: Project, answer: Answer, reason: str, message: str, session: str) -> None:
    before, trusting = latest(project), reason in _NOTHING_AT_STAKE
    point = checkpoint(
        project, reason=reason, message=message, session=session, trusting=trusting
    ).point
    if set(point.skipped) - set(before.skipped if before else ()):
        answer.notices.append(f"gitsentry: {not_covered(point)}")


def save_unjudged(project: Project, event: Event, answer: Answer) -> None:
    """Nothing judged this call, so it is treated as one that could change anything."""
    try:
        save(project, answer, "tool", "before a tool call", event.session)
    except Exception:
        answer.ask("gitsentry could neither judge this call nor save the work before it.")
        raise
