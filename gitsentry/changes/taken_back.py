"""Telling a session that its work was reverted, so that it does not build on what is gone."""

from collections import defaultdict
from collections.abc import Sequence

from gitsentry.base.state import State
from gitsentry.base.text import one_line, some
from gitsentry.changes import timeline
from gitsentry.changes.model import TAKEN_BACK, Change
from gitsentry.changes.reasons import Reasons
from gitsentry.changes.revert import Reverted
from gitsentry.project import Project
from gitsentry.savepoints.points import list_points

_MOST = 5  # changes that one notice names


def note(project: Project, chosen: Sequence[Change], done: Reverted, by: str) -> None:
    """`by` is the session that asked for the revert, which needs no telling."""
    if done.dry_run or not done.saved:
        return
    affected = {*done.written, *done.removed}
    gone: dict[str, dict[str, list[str]]] = defaultdict(dict)
    for change in reversed(chosen):
        if change.session not in ("", by) and (paths := affected.intersection(change.paths)):
            gone[change.session][change.id] = sorted(paths)
    for session, changes in gone.items():
        with _state(project, session).edit() as waiting:
            waiting[done.saved] = changes


def notice(project: Project, session: str) -> str:
    """What the session has not heard yet. A revert that a restore may have undone is left out."""
    with _state(project, session).edit() as state:
        waiting = dict(state)
        state.clear()
    gone: dict[str, list[str]] = {}
    for point in list_points(project):
        if point.reason == "restored" and not point.message.startswith("after reverting"):
            break
        gone = waiting.get(point.id, {}) | gone
    if not gone:
        return ""
    reasons, named = Reasons(project), []
    for id, paths in list(gone.items())[:_MOST]:
        step = timeline.named(project, id)[0].step
        command = one_line(reasons.command(step), 80) if step else ""
        named.append(f"{f'`{command}`' if command else 'your edit'} in {some(paths, 3)}")
    more = f"; and {len(gone) - _MOST} more" if len(gone) > _MOST else ""
    listed = "; ".join(dict.fromkeys(named))
    return f"`git sentry revert` has taken back: {listed}{more}. Redo it only if asked."


def _state(project: Project, session: str) -> State:
    return project.session_state(session, TAKEN_BACK)
