"""Whether the permission lists are in force."""

from collections.abc import Iterator

from gitsentry.base.checks import Check
from gitsentry.config.general import EVERYTHING
from gitsentry.guard.settings import AGENTS, PERMISSIONS
from gitsentry.project import Project


def check(project: Project) -> Iterator[Check]:
    get = project.settings.get
    if not get(AGENTS) and not any(get(side) for pair in PERMISSIONS.values() for side in pair):
        return
    if project.level < EVERYTHING:
        detail = f"Lists are set, but level {project.level} does not enforce them."
        yield Check("permissions", "warn", detail, "Run `git sentry config level 5`.")
    else:
        yield Check("permissions", "ok", "The lists are enforced.")
