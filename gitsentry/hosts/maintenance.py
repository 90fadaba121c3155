"""Background upkeep of the git hooks."""

from gitsentry.hosts.installed import repair_git_hooks
from gitsentry.project import Project


def maintain(project: Project) -> None:
    if not project.is_global:
        repair_git_hooks(project)
