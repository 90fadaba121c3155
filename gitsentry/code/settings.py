"""Settings of the code map."""

from gitsentry.config.general import EVERYTHING
from gitsentry.config.setting import Setting, boolean
from gitsentry.project import Project

AUTO = Setting(
    "code.auto",
    boolean,
    True,
    "Index the code in the background, and point agents to files without being asked.",
)


def is_automatic(project: Project) -> bool:
    return not project.is_global and project.level >= EVERYTHING and project.settings.get(AUTO)
