"""All upkeep: that of the features, and of the git hooks."""

from gitsentry.hosts.repair import repair_git_hooks
from gitsentry.ops import upkeep
from gitsentry.project import Project


def maintain(project: Project) -> dict[str, str]:
    hooks: upkeep.Jobs = {} if project.is_global else {"hosts": repair_git_hooks}
    return upkeep.maintain(project, {**upkeep.JOBS, **hooks})
