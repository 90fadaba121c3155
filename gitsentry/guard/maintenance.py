"""Safety branches expire."""

from gitsentry.guard.safety import expire
from gitsentry.project import Project


def maintain(project: Project) -> None:
    if not project.is_global:
        expire(project)
