"""Starting gitsentry again, for work that must not delay a hook."""

import subprocess
import sys

from gitsentry.git.process import clean_environment

# -E and -P keep the repository's own Python files, and its PYTHONPATH, from being imported.
PYTHON = (sys.executable, "-EP")
LAUNCHER = (*PYTHON, "-m", "gitsentry")


def spawn(*args: str, cwd: str) -> None:
    """Run `git sentry ARGS` detached. The command reports its own failures as faults."""
    null = subprocess.DEVNULL
    child = subprocess.Popen(
        [*LAUNCHER, *args],
        cwd=cwd,
        env=clean_environment(),
        stdin=null,
        stdout=null,
        stderr=null,
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )
    from threading import Thread

    Thread(target=child.wait, daemon=True).start()  # a long-lived caller collects no zombies
