"""Integrations catch up on what no hook handed them."""

from gitsentry.plugins.deliver import deliver
from gitsentry.plugins.run import enabled
from gitsentry.project import Project


def maintain(project: Project) -> None:
    if not project.is_global and enabled(project, "integration"):
        deliver(project)
