"""What a hook does differently when the resident process runs it, and the only place that knows."""

import os
from collections.abc import Callable

from gitsentry.base import disk
from gitsentry.base.errors import SentryError
from gitsentry.config.settings import POLICY_FILE, Settings
from gitsentry.git.configuration import git_variables
from gitsentry.project import Project

_MOST_PROJECTS = 12

Work = tuple[Project, str, Callable[[], object]]


class Warm:
    """The resident's: the projects that it keeps open, and the work that it has put off."""

    def __init__(self) -> None:
        self.put_off: list[Work] = []
        self.used: Callable[[Project], None] = lambda project: None
        self._kept: dict[object, tuple[Project, object]] = {}

    def project(self, folder: str | None, opener: Callable[[], Project]) -> Project:
        """Kept only in the plain case: the nearest `.git` is a repository with a store."""
        root = _nearest_root(os.path.realpath(folder or "."))
        key = root, folder is None, git_variables(), _own_variables()
        project, was = self._kept.pop(key, (None, None))
        if project and was == _foundation(project):
            project.settings = Settings(project.repo, lenient=True)
        else:
            project = opener()
        if project.repo.root == root and project.store.exists:
            self._kept[key] = project, _foundation(project)
            if len(self._kept) > _MOST_PROJECTS:
                del self._kept[next(iter(self._kept))]
            self.used(project)
        return project


current: Warm | None = None


def covering(folder: str | None) -> Project:
    """`Project.covering`, for a hook."""

    def opener() -> Project:
        return Project.covering(folder, lenient=True)

    return current.project(folder, opener) if current else opener()


def here() -> Project:
    """`Project.open`, for a git hook."""

    def opener() -> Project:
        return Project.open(lenient=True)

    return current.project(None, opener) if current else opener()


def afterwards(project: Project, what: str, work: Callable[[], object]) -> None:
    """Do what the answer does not depend on: after it in the resident, elsewhere at once.

    The resident does it before it takes the next call, in this call's folder and environment,
    and keeps a failure as a fault under the name `what`. If it is killed first, it is not done.
    """
    if current:
        current.put_off.append((project, what, work))
    else:
        work()


def _nearest_root(folder: str) -> str:
    while not os.path.lexists(os.path.join(folder, ".git")) and folder != os.path.dirname(folder):
        folder = os.path.dirname(folder)
    return folder


def _own_variables() -> tuple[tuple[str, str], ...]:
    names = {name for name in os.environ if name.startswith(("GITSENTRY_", "XDG_"))}
    return tuple((name, os.environ[name]) for name in sorted(names - {"GITSENTRY_SESSION"}))


def _foundation(project: Project) -> object:
    """While this is the same, git would find the same repository, with the same settings."""
    repo = project.repo
    folders = (repo.root, repo.git_dir, project.store.path)
    pointer = os.path.join(repo.root, ".git")
    try:
        configured = repo.config(r"^(core\.(worktree|bare|repositoryformat)|extensions\.|sentry\.)")
    except (SentryError, OSError):
        return object()
    return (
        [disk.stamp(folder)[:1] for folder in folders],
        os.path.isfile(pointer) and disk.stamp(pointer),
        configured,
        disk.stamp(os.path.join(repo.root, POLICY_FILE)),
    )
