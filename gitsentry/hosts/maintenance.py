"""All upkeep: that of the features, and of the git hooks."""

from gitsentry.hosts.repair import repair_git_hooks
from gitsentry.ops import upkeep
from gitsentry.project import Project


def maintain(project: Project) -> dict[str, str]:
    more = {} if project.is_global else {**upkeep.REPOSITORY_JOBS, "hosts": repair_git_hooks}
    return upkeep.maintain(project, {**upkeep.JOBS, **more})
