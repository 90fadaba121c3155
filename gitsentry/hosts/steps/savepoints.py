"""Automatic save points. The one before a tool call is the guard's, which knows what to add."""

import time

from gitsentry.base.events import Answer, Event, GitHook
from gitsentry.project import Project, current_session


def session_start(project: Project, event: Event, answer: Answer) -> None:
    from gitsentry.savepoints.sessions import note_presence

    note_presence(project, event.session, True)


def session_end(project: Project, event: Event, answer: Answer) -> None:
    from gitsentry.savepoints.sessions import note_presence

    note_presence(project, event.session, False)


def unjudged_tool(project: Project, event: Event, answer: Answer) -> None:
    try:
        _save(project, answer, "tool", "before a tool call", event.session)
    except Exception:
        answer.ask("gitsentry could neither judge this call nor save the work before it.")
        raise


def after_tool(project: Project, event: Event, answer: Answer) -> None:
    from gitsentry.savepoints.points import marker
    from gitsentry.savepoints.settings import INTERVAL

    checked = marker(project).read().get("checked", 0)
    if abs(time.time() - checked) >= project.settings.get(INTERVAL):
        _save(project, answer, "interval", "", event.session)


prompt = after_tool


def turn_end(project: Project, event: Event, answer: Answer) -> None:
    _save(project, answer, "turn", "end of the agent's turn", event.session)


def pre_commit(project: Project, hook: GitHook, answer: Answer) -> None:
    _save(project, answer, "commit", "before a commit", current_session())


def pre_merge_commit(project: Project, hook: GitHook, answer: Answer) -> None:
    _save(project, answer, "merge", "before a merge commit", current_session())


def pre_rebase(project: Project, hook: GitHook, answer: Answer) -> None:
    _save(project, answer, "rebase", "before a rebase", current_session())


def _save(project: Project, answer: Answer, reason: str, message: str, session: str) -> None:
    from gitsentry.savepoints.checkpoint import checkpoint
    from gitsentry.savepoints.health import not_covered
    from gitsentry.savepoints.points import latest

    before = latest(project)
    point = checkpoint(project, reason=reason, message=message, session=session).point
    if set(point.skipped) - set(before.skipped if before else ()):
        answer.notices.append(f"gitsentry: {not_covered(point)}")
