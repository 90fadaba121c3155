"""Killing an operation at each of its steps, and running one on a disk that fills."""

import itertools
import os
import shutil
import signal
import subprocess
import sys
import traceback
from contextlib import contextmanager

import pytest

from tests.sandbox import Sandbox

_WRITES = {"os.rename", "os.remove", "os.link", "os.chmod", "os.rmdir", "subprocess.Popen"}


def killed_at(step, operation):
    """Run `operation` in a child that gets SIGKILL before its `step`-th write or git call.

    Returns whether it was killed.
    """
    if (child := os.fork()) == 0:
        os.setsid()
        steps = itertools.count()

        def tick(event, args):
            writes = event in _WRITES or (event == "open" and args[2] & (os.O_WRONLY | os.O_RDWR))
            if writes and next(steps) == step:
                os.killpg(0, signal.SIGKILL)

        try:
            sys.addaudithook(tick)
            operation()
        except BaseException:
            traceback.print_exc()
            os._exit(1)
        os._exit(0)
    code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    assert code in (0, -signal.SIGKILL)
    return code != 0


def after_each_kill(repo, operation, warm_up=lambda copy: None):
    """Yields a copy of `repo` for each step at which `operation(copy)` can be killed."""
    for step in itertools.count():
        copy = Sandbox(shutil.copytree(repo.path, f"{repo.path}-{step}", symlinks=True))
        warm_up(copy)
        if not killed_at(step, lambda copy=copy: operation(copy)):
            assert step > 2
            return
        yield copy
        shutil.rmtree(copy.path)


@contextmanager
def small_disk(folder, size="4m"):
    """A file system of its own, in a mount namespace of its own, reached through /proc."""
    folder.mkdir()
    script = 'mount -t tmpfs -o size="$1" none "$2" && echo ready && cat'
    command = ["unshare", "--map-root-user", "--mount", "sh", "-c", script, "-", size, folder]
    if not shutil.which("unshare"):
        pytest.skip("needs unshare")
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        if holder.stdout.readline() != b"ready\n":
            pytest.skip("cannot mount a small file system")
        enter = ["nsenter", f"--target={holder.pid}", "--user", "--mount", "--preserve-credentials"]
        yield lambda script, code=0: Sandbox(folder.parent).run(
            *enter, "sh", "-c", f'cd "$0" && {script}', folder, code=code
        )
