"""Wakes a session up, watches its context, and leaves a handoff when it ends."""

from gitsentry.events import Answer, Event
from gitsentry.project import Project


def session_start(project: Project, event: Event, answer: Answer) -> None:
    from gitsentry.session.handoff.pending import pending
    from gitsentry.session.handoff.render import brief

    answer.context += map(brief, pending(project, project.repo.head().branch)[:1])
