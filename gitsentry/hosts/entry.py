"""The commands that hosts and git run, which the resident process can do for them."""

import os
import sys
from collections.abc import Callable
from functools import partial

from gitsentry.base.shipped import shipped

_NOBODY_THERE = 75


def hook_for(words: list[str]) -> Callable[[], int] | None:
    match words:
        case ["hook", host, *args] if not host.startswith("-"):
            return partial(_agent_hook, host, args)
        case ["git-hook", name, *args] if not name.startswith("-"):
            return partial(_git_hook, name, args)
        case ["statusline"]:
            return _statusline
        case _:
            return None


def ask_resident(words: list[str]) -> int | None:
    """The exit status, if the shell client took the call. `GITSENTRY_ASKED` says that it has."""
    asked = os.environ.pop("GITSENTRY_ASKED", "")
    if asked or sys.platform == "win32" or os.environ.get("GITSENTRY_RESIDENT") == "0":
        return None
    client = [
        "sh",
        shipped("hooks", "resident.sh"),
        "-n",
        sys.executable,
        "-EP",
        "-m",
        "gitsentry",
        *words,
    ]
    try:
        child = os.posix_spawn("/bin/sh", client, os.environ)
    except OSError:
        return None
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    return None if status == _NOBODY_THERE else status


def _agent_hook(host: str, args: list[str]) -> int:
    from gitsentry.hosts.agent_hook import run

    return run(host, args)


def _git_hook(name: str, args: list[str]) -> int:
    from gitsentry.hosts.git_hook import run

    return run(name, args)


def _statusline() -> int:
    from gitsentry.hosts.statusline import run

    return run()
