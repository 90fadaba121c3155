"""Tools that save and restore."""

from gitsentry.base.errors import Refused
from gitsentry.base.plain import plain
from gitsentry.guard.permissions import check_path
from gitsentry.mcp.replies import MOST_LISTED, Texts, brief
from gitsentry.ops.code import reachable
from gitsentry.project import Project, current_session
from gitsentry.savepoints.checkpoint import checkpoint as _checkpoint
from gitsentry.savepoints.restore import restore as _restore
from gitsentry.savepoints.restore import undo


def checkpoint(project: Project, message: str = "") -> object:
    """Take a save point of the working tree. One with a message never expires."""
    point, created, _ = _checkpoint(
        project,
        reason="manual",
        message=message,
        named=bool(message.strip()),
        session=current_session(),
    )
    return {"id": point.id, "created": created, "skipped": point.skipped[:MOST_LISTED]}


def restore(project: Project, id: str = "", paths: Texts = (), dry_run: bool = False) -> object:
    """Put files back as at a save point; with no id, undo the last change. Saves first."""
    session = current_session()
    chosen = [reachable(project, path) for path in paths]
    target = id or (undo(project, dry_run=True).id if chosen else "")
    if id or chosen:
        result = _restore(project, target, chosen, dry_run=True)
    else:
        result = undo(project, dry_run=True)
    for path in (*result.written, *result.removed):
        if refusal := check_path(project, path, "write"):
            raise Refused(refusal)
    if not dry_run and (id or chosen):
        result = _restore(project, target, chosen, session=session)
    elif not dry_run:
        result = undo(project, session=session)
    return brief(plain(result))
