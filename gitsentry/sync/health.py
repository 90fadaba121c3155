"""What `doctor` says about sync. It asks neither the network nor the keychain."""

import time
from collections.abc import Iterator

from gitsentry.base import clock
from gitsentry.base.checks import Check
from gitsentry.base.text import plural
from gitsentry.project import Project
from gitsentry.sync.status import status

STALE_SECONDS = 7 * 86400


def check(project: Project) -> Iterator[Check]:
    yield from _brain(project, "sync", "git sentry sync")
    if not project.is_global:
        yield from _brain(Project.user_wide(), "global sync", "git sentry sync --global")


def _brain(project: Project, name: str, command: str) -> Iterator[Check]:
    found = status(project)
    if not found.configured:
        return
    when = f"last synced {clock.ago(found.last_sync)}" if found.last_sync else "never synced"
    lag = f"{when}, {plural(found.pending, 'record')} to send"
    stale = not found.last_sync or time.time() - clock.epoch(found.last_sync) > STALE_SECONDS
    if found.last_error:
        yield Check(name, "fail", f"{lag}; {found.last_error}", f"Run `{command}`.")
    elif stale:
        yield Check(name, "warn", lag, f"Run `{command}`.")
    else:
        yield Check(name, "ok", lag)
