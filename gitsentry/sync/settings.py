"""Where and when the brain is synced. A cloned repository can set none of it."""

from gitsentry.config.setting import Setting, boolean, string
from gitsentry.project import Project

URL = Setting(
    "sync.url",
    string,
    "",
    "Where this repository's brain is synced. `sync init` sets it.",
    shared=False,
)
GLOBAL_URL = Setting(
    "sync.global_url",
    string,
    "",
    "Where the user-wide brain is synced. `sync init --global` sets it.",
    shared=False,
)
KEY_FILE = Setting(
    "sync.key_file",
    string,
    "",
    "An owner-only age identity file to use in place of the keychain.",
    shared=False,
)
AUTO = Setting(
    "sync.auto",
    boolean,
    True,
    "Sync in the background when an agent session starts and ends, and live over NATS.",
    shared=False,
)


def sync_soon(project: Project) -> None:
    """Start a sync in the background, if the settings ask for one."""
    get = project.settings.get
    if (get(URL) or get(GLOBAL_URL)) and get(AUTO):
        project.spawn("sync", "--background")
