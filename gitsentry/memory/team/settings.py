"""The team index. A cloned repository can neither name a server nor turn publishing on."""

from gitsentry.config.setting import Setting, boolean, string
from gitsentry.project import Project

URL = Setting(
    "team.url",
    string,
    "",
    "The PostgreSQL server of the team index. Keep its password in ~/.pgpass or PGPASSWORD.",
    shared=False,
)
NAME = Setting(
    "team.name",
    string,
    "",
    "This repository's name in the team index. All of its clones must use the same one.",
    shared=False,
)
PUBLISH = Setting(
    "team.publish",
    boolean,
    False,
    "Copy this repository's knowledge to the team index. The server sees the text.",
    shared=False,
)


def publishes(project: Project) -> bool:
    """The user-wide brain never does."""
    return not project.is_global and project.settings.get(PUBLISH)
