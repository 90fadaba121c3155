"""Safety branches expire."""

from gitsentry.guard.safety import expire, migrate
from gitsentry.project import Project


def maintain(project: Project) -> None:
    if not project.is_global:
        migrate(project.repo)
        expire(project)
