"""Files that a call changed and save points do not hold, so that no change can list them."""

import os

from gitsentry.changes import database
from gitsentry.changes.model import Step
from gitsentry.project import Project
from gitsentry.savepoints import points
from gitsentry.savepoints.checkpoint import Saved
from gitsentry.savepoints.points import SavePoint

_TICK = 0.01  # seconds by which a file's time may lag behind the clock


def note(project: Project, step: Step, began: float, before: SavePoint | None, now: Saved) -> None:
    """At the end of a call. Only its times tell that such a file changed."""
    touched = [
        path
        for path in {*(before.skipped if before else ()), *now.coverage.left_out}
        if not now.coverage.is_noise(path) and _changed(project, path, began)
    ]
    insert = "INSERT INTO unheld VALUES (?, ?, ?, ?, ?, ?)"
    about = (now.point.worktree, step.session, step.prompt, step.call, int(began * 1000))
    database.execute(project, [(insert, (*about, os.fsencode(path))) for path in touched])


def of(project: Project, what: str, id: str) -> list[str]:
    """Those of a `session`, a `prompt` or a `call`, in this worktree."""
    return _paths(project, f"{what} = ?", id) if id else []


def since(project: Project, order: int) -> list[str]:
    """Those of the calls that began after that save point."""
    return _paths(project, "began >= ?", order)


def explained(paths: list[str]) -> dict[str, str]:
    return dict.fromkeys(paths, "save points did not hold it (too large or unreadable)")


def _paths(project: Project, term: str, value: object) -> list[str]:
    query = f"SELECT DISTINCT path FROM unheld WHERE worktree = ? AND {term} ORDER BY path"
    found = database.rows(project, query, points.worktree_key(project), value)
    return [os.fsdecode(path) for (path,) in found]


def _changed(project: Project, path: str, began: float) -> bool:
    try:
        status = os.lstat(os.path.join(project.repo.root, path))
    except OSError as error:
        return isinstance(error, FileNotFoundError)
    return max(status.st_ctime, status.st_mtime) >= began - _TICK
