"""The processes that keep a brain live over NATS, each for as long as its resident lives."""

import os
import subprocess
import sys
import threading
import time
from typing import NamedTuple

from gitsentry.git.process import clean_environment
from gitsentry.project import Project
from gitsentry.project.background import LAUNCHER
from gitsentry.sync.settings import AUTO, GLOBAL_URL, URL
from gitsentry.sync.transports.nats_url import is_nats

_LOOK = 5  # seconds between looks at the settings
_RESTART = 30  # seconds from one start to the next, should it end by itself


class _Child(NamedTuple):
    url: str
    started: float
    process: subprocess.Popen[bytes]


_children: dict[str, _Child] = {}


def keep_live(project: Project) -> float:
    """The resident's job."""
    for brain, setting in (("project", URL), ("global", GLOBAL_URL)):
        url = project.settings.get(setting)
        url = url if is_nats(url) and project.settings.get(AUTO) else ""
        if (child := _children.get(brain)) and (child.url != url or _is_overdue(child)):
            _children.pop(brain).process.kill()  # a sync may be killed at any moment
            child.process.communicate()
        if url and brain not in _children:
            process = subprocess.Popen(
                [*LAUNCHER, "resident", "live", brain],
                cwd=project.repo.root,
                env=clean_environment(),
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
            )
            _children[brain] = _Child(url, time.monotonic(), process)
    return _LOOK


def _is_overdue(child: _Child) -> bool:
    return child.process.poll() is not None and time.monotonic() - child.started > _RESTART


def live(brain: str) -> int:
    """The process itself. Its input ends when the resident does, even by a kill."""
    from gitsentry.ops.sync_live import sync_live

    def leave_with_resident() -> None:
        os.read(sys.stdin.fileno(), 1)
        os._exit(0)

    threading.Thread(target=leave_with_resident, daemon=True).start()
    project = (Project.user_wide if brain == "global" else Project.open)(lenient=True)
    os.chdir("/")  # so that no folder stays in use
    sync_live(project)
    return 0
