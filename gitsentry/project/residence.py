"""Where a repository's resident process is, and starting and stopping it."""

import os
import sys
import time
from contextlib import suppress
from typing import NamedTuple

from gitsentry.base import disk
from gitsentry.base.state import State
from gitsentry.base.units import duration
from gitsentry.config.setting import Setting, boolean
from gitsentry.project import Project

PROTOCOL = "1"  # `hooks/resident.sh` asks only a resident that speaks its own
REPORT = "report.json"  # beside its pipes
_RETRY = 10  # seconds between attempts to start one
_PATIENCE = 5  # seconds that one gets to finish its work when told to stop

ENABLED = Setting(
    "resident.enabled",
    boolean,
    True,
    "Keep a process running during agent sessions, which makes hooks quick and saves your edits.",
    shared=False,
)
IDLE = Setting(
    "resident.idle",
    duration,
    900.0,
    "The resident process exits after this long without a hook call or an edit.",
    shared=False,
)


class Address(NamedTuple):
    """The lines of the file `resident` in the store."""

    protocol: str
    folder: str  # of its pipes
    home: str  # of the store that it serves


class Resident(NamedTuple):
    pid: int  # 0 if it runs in another container
    started: str
    calls: int  # answered, as of a moment ago
    unwatched: dict[str, str]  # working tree -> why


def address_file(project: Project) -> str:
    return os.path.join(project.home, "resident")


def shortcut_file(project: Project) -> str:
    """What a hook sources that cannot name this machine's paths, as a committed one cannot."""
    return os.path.join(project.home, "resident.sh")


def lock_file(project: Project) -> str:
    """Held for as long as a resident lives."""
    return os.path.join(project.home, "resident.lock")


def is_wanted(project: Project) -> bool:
    return (
        sys.platform != "win32"
        and os.environ.get("GITSENTRY_RESIDENT") != "0"
        and not project.is_global
        and project.settings.get(ENABLED)
    )


def running(project: Project) -> Address | None:
    lines = os.fsdecode(disk.read_bytes(address_file(project))).splitlines()
    if len(lines) != len(Address._fields) or (address := Address(*lines)).home != project.home:
        return None
    return address if is_listening(address.folder) else None


def describe(project: Project) -> Resident | None:
    address = running(project)
    if not address or not (report := State(os.path.join(address.folder, REPORT)).read()):
        return None
    return Resident(process_of(address.folder), **report)


def start(project: Project) -> None:
    """Unless one runs, or the last attempt was a moment ago and came to nothing."""
    if not (is_wanted(project) and project.store.exists) or running(project):
        return
    tried = disk.stamp(attempt := attempt_file(project))
    if not tried or abs(time.time() - tried[2] / 1e9) > _RETRY:
        disk.write_atomic(attempt, b"", durable=False)
        project.spawn("resident", "serve")


def attempt_file(project: Project) -> str:
    """Stands from an attempt to start a resident until it listens."""
    return os.path.join(project.home, "resident.starting")


def stop(project: Project) -> None:
    """Returns once it is gone. A resident leaves when its address does."""
    import signal

    address = running(project)
    for file in (attempt_file, address_file, shortcut_file):
        disk.remove(file(project))
    if not address:
        return
    _ring(address.folder, b".")
    try:
        with disk.locked(lock_file(project), _PATIENCE):
            pass
    except disk.Busy:
        if pid := process_of(address.folder):
            os.kill(pid, signal.SIGKILL)


def is_listening(folder: str) -> bool:
    return _ring(folder, b"")


def own_process() -> bytes:
    """What a resident writes into the file `process` beside its pipes."""
    return b"%d %s" % (os.getpid(), _namespace())


def process_of(folder: str) -> int:
    """The id of the resident that listens there; 0 if none does, or the id means nothing here."""
    pid, _, namespace = disk.read_bytes(os.path.join(folder, "process")).partition(b" ")
    return int(pid) if pid.isdigit() and namespace == _namespace() and is_listening(folder) else 0


def _namespace() -> bytes:
    with suppress(OSError):
        return os.readlink(b"/proc/self/ns/pid")
    return b""


def _ring(folder: str, sound: bytes) -> bool:
    """A pipe that nobody reads cannot be opened for writing."""
    if sys.platform == "win32":
        return False
    try:
        bell = os.open(os.path.join(folder, "bell"), os.O_WRONLY | os.O_NONBLOCK)
    except OSError:
        return False
    with suppress(OSError):
        os.write(bell, sound)
    os.close(bell)
    return True
