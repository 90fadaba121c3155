"""Nothing is looked up or fetched unless one of these is set."""

import os

from gitsentry.base import disk
from gitsentry.base.state import State
from gitsentry.base.units import duration
from gitsentry.config.setting import Setting
from gitsentry.project import Project

CHECK_EVERY = Setting(
    "update.check_every",
    duration,
    0.0,
    "How often to ask the source that gitsentry was installed from for a newer version, such as "
    "1d. An agent's session then starts with a notice. 0 is never.",
    shared=False,
)
SKILLS_EVERY = Setting(
    "update.skills_every",
    duration,
    0.0,
    "How often to run `skills update` in the background, such as 7d. 0 is never.",
    shared=False,
)


def schedule(project: Project) -> State:
    return State(os.path.join(project.home, "state", "update.json"))


def installed_stamp() -> list[int]:
    """Changes with each install."""
    return disk.stamp(__file__)


def notices(project: Project) -> list[str]:
    """What the last background check found, unless gitsentry was installed again since."""
    if project.settings.get(CHECK_EVERY):
        known = schedule(project).read()
        if known.get("outdated") == installed_stamp():
            return ["gitsentry: there is a newer version. Run `git sentry update`."]
    return []
