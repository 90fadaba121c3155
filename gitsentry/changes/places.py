"""The worktrees in which work was done, those that are gone included."""

import os
from typing import NamedTuple

from gitsentry.base import disk
from gitsentry.changes import database
from gitsentry.git.repo import Repo
from gitsentry.project import Project
from gitsentry.savepoints.points import latest, worktree_key


class Place(NamedTuple):
    key: str  # as in `SavePoint.worktree`
    project: Project | None  # None once the worktree is removed

    @property
    def stamp(self) -> str | None:
        """It changes when a commit is made here. None where that cannot be told cheaply."""
        if not self.project:
            return "gone"
        found = disk.stamp(os.path.join(self.project.repo.git_dir, "logs", "HEAD"))
        return str(found) if found else None


def here(project: Project) -> Place:
    return Place(worktree_key(project), project)


def places(project: Project) -> list[Place]:
    """This worktree comes last: work is more often merged into it than out of it."""
    found = {place.key: place for place in map(here, _others(project))}
    own = here(project)
    known = (key for (key,) in database.rows(project, "SELECT DISTINCT worktree FROM sessions"))
    gone = [Place(key, None) for key in known if key not in found and key != own.key]
    return [*gone, *found.values(), own]


def is_settled(project: Project) -> bool:
    """Whether `settle` would find nothing to do."""
    cursors = dict(database.rows(project, "SELECT name, value FROM cursors"))
    for place in places(project) if project.store.exists else ():
        newest = latest(place.project) if place.project else None
        query = "SELECT n FROM changes WHERE worktree = ? ORDER BY until DESC, n DESC LIMIT 1"
        if (
            (newest and newest.order > cursors.get(f"changes {place.key}", 0))
            or database.value(project, query, place.key) != cursors.get(f"lines {place.key}")
            or (place.stamp or "unknown") != cursors.get(f"commits {place.key}")
        ):
            return False
    return True


def _others(project: Project) -> list[Project]:
    """From git's own files, since every blame and some hooks ask."""
    repo = project.repo
    roots = {}
    if os.path.basename(repo.common_dir) == ".git":
        roots[repo.common_dir] = os.path.dirname(repo.common_dir)
    linked = os.path.join(repo.common_dir, "worktrees")
    for name in sorted(os.listdir(linked)) if os.path.isdir(linked) else ():
        folder = os.path.join(linked, name)
        pointer = os.fsdecode(disk.read_bytes(os.path.join(folder, "gitdir"))).rstrip("\r\n")
        if pointer and os.path.exists(pointer := os.path.join(folder, pointer)):
            roots[folder] = os.path.dirname(pointer)
    return [
        Project(Repo(root, git_dir, repo.common_dir, repo.object_format), lenient=True)
        for git_dir, root in roots.items()
        if git_dir != repo.git_dir
    ]
