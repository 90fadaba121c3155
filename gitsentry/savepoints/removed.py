"""Bringing the files of a removed worktree back to the folder where it was."""

import os
from collections.abc import Sequence

from gitsentry.project import Project
from gitsentry.savepoints import points, trees
from gitsentry.savepoints.apply import Check, Restored
from gitsentry.savepoints.coverage import Coverage
from gitsentry.savepoints.plan import globs_among, modes_of, selector
from gitsentry.savepoints.points import SavePoint
from gitsentry.savepoints.replace import replace_files
from gitsentry.savepoints.workspace import workspace


def put_back(
    project: Project,
    point: SavePoint,
    paths: Sequence[str],
    dry_run: bool,
    force: bool,
    expected: str,
    check: Check | None,
) -> Restored | None:
    """None unless `paths` lie in that worktree's folder, or there are none and it is gone.

    No file is replaced or removed, since no save point of this worktree covers that folder.
    """
    details = points.details_of(project, point)
    root = details.get("root", project.repo.root)
    if root == project.repo.root:
        return None
    inside = [os.path.relpath(os.path.join(project.repo.root, path), root) for path in paths]
    inside = ["" if path == os.curdir else path.replace(os.sep, "/") for path in inside]
    if any(path.split("/")[0] == os.pardir for path in inside):
        return None
    if not paths and (force or os.path.lexists(os.path.join(root, ".git"))):
        return None
    with workspace(project) as space:
        saved = trees.entries(project.store.git, point.tree)
        globs = globs_among(inside, saved, Coverage(details, point.skipped))
        chosen = [*filter(selector(inside, globs), saved)]
        write = {p: saved[p] for p in chosen if not os.path.lexists(os.path.join(root, p))}
        result = _outcome(project, point, root, chosen, write, dry_run)
        if check:
            check(result)
        if result.is_only_shown(expected):
            return result._replace(dry_run=True)
        for path in replace_files(space, root, {**write}, {}, modes_of(write, details)):
            del write[path]
    return _outcome(project, point, root, chosen, write, dry_run)


def _outcome(
    project: Project,
    point: SavePoint,
    root: str,
    chosen: list[str],
    write: trees.Files,
    dry_run: bool,
) -> Restored:
    folder = os.path.relpath(root, project.repo.root).replace(os.sep, "/")
    written = [f"{folder}/{path}" for path in sorted(write)]
    kept = {f"{folder}/{path}": "a file is there" for path in chosen if path not in write}
    notes = [f"These are the files of the worktree that was in {folder}; git does not list it."]
    notes = [] if os.path.lexists(os.path.join(root, ".git")) else notes
    about = (point.id, point.message, point.time)
    return Restored(*about, None, written, [], [], kept, [], notes, dry_run, [], {}).listed()
