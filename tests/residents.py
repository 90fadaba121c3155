"""Resident processes for tests. Each test's have a folder of their own, and end with it."""

import contextlib
import os
import signal
import threading
import time
from pathlib import Path

from gitsentry.base.errors import SentryError
from gitsentry.project import Project, residence


def until(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.02)
    return found


def allow(monkeypatch, folder):
    monkeypatch.delenv("GITSENTRY_RESIDENT", raising=False)
    monkeypatch.setenv("XDG_RUNTIME_DIR", str(folder))
    monkeypatch.setenv("GITSENTRY_RESIDENT_IDLE", "30s")  # for one that starts as the test ends


def pid_of(project):
    address = residence.running(project)
    return residence.process_of(address.folder) if address else 0


def ensure(project):
    """The id of its resident, which is started if need be."""
    if not pid_of(project) and not os.path.exists(residence.attempt_file(project)):
        residence.start(project)
    return until(lambda: pid_of(project))


def end_all(folder):
    for door in Path(folder).glob("gitsentry/residents/*"):
        if pid := residence.process_of(str(door)):
            os.kill(pid, signal.SIGKILL)


@contextlib.contextmanager
def killed_after(project, seconds):
    """Its resident is killed that long into the block, if the block lasts so long."""

    def kill():
        if pid := pid_of(project):
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)

    timer = threading.Timer(seconds, kill)
    timer.start()
    try:
        yield
    finally:
        timer.cancel()
        timer.join()


def through_residents(run, chance):
    """Wraps `Sandbox.run`. With `chance`, one command in three has its resident killed."""

    def wrapped(sandbox, *argv, **options):
        may_call = {"hook", "commit", "merge", "rebase", "statusline"} & set(map(str, argv))
        try:
            project = may_call and Project.open(str(sandbox.path), lenient=True)
        except SentryError:
            project = None
        if not (project and project.store.exists and residence.is_wanted(project)):
            return run(sandbox, *argv, **options)
        ensure(project)
        doomed = chance and chance.random() < 1 / 3
        with killed_after(project, chance.uniform(0.01, 0.08) if doomed else 3600):
            return run(sandbox, *argv, **options)

    return wrapped
