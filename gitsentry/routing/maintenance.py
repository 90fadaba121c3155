"""Reading and embedding skills in the background, so that no prompt has to."""

from gitsentry.memory.settings import INJECT
from gitsentry.project import Project
from gitsentry.routing.route import prepare


def maintain(project: Project) -> None:
    if not project.is_global and project.settings.get(INJECT):
        prepare(project)
