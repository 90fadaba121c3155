"""`git sentry resident …`, which only gitsentry itself runs."""

import os
import shlex
import shutil
import signal
import sys
import time
from contextlib import suppress

import platformdirs

from gitsentry.base import disk
from gitsentry.base.errors import SentryError
from gitsentry.base.shipped import shipped
from gitsentry.project import Project, residence
from gitsentry.project.background import LAUNCHER
from gitsentry.resident.code import Code
from gitsentry.resident.door import Door
from gitsentry.resident.jobs import load_rules
from gitsentry.resident.server import Server

_HANDOVER = 5  # seconds that the last one may take to go
_YOUNG = 60  # seconds in which a folder may belong to one that is still starting


def serve() -> int:
    code = Code()
    project = Project.open(lenient=True)
    if not project.store.exists or residence.running(project):
        return 0
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    with suppress(disk.Busy), disk.locked(residence.lock_file(project), _HANDOVER):
        disk.write_atomic(attempt := residence.attempt_file(project), b"", durable=False)
        load_rules(project)
        if not os.path.exists(attempt):  # it was told to stop, or the repository is gone
            return 0
        door = Door(_new_folder(project))
        try:
            _announce(project, door.folder)
            Server(project, door, code).run()
        finally:
            disk.remove(residence.address_file(project))
            disk.remove(residence.shortcut_file(project))
            door.close()
    return 0


def _announce(project: Project, folder: str) -> None:
    address = residence.Address(residence.PROTOCOL, folder, project.home)
    if "\n" in "".join(address):
        raise SentryError("a folder's name holds a line break")
    disk.write_atomic(os.path.join(folder, "process"), residence.own_process(), durable=False)
    lines = os.fsencode("".join(f"{line}\n" for line in address))
    disk.write_atomic(residence.address_file(project), lines, durable=False)
    python, client = shlex.quote(sys.executable), shlex.quote(shipped("hooks", "resident.sh"))
    usable = f"[ -x {python} ] && [ -r {client} ]"
    script = f'if {usable}; then set -- {shlex.join(LAUNCHER)} "$@"; . {client}; fi\n'
    disk.write_atomic(residence.shortcut_file(project), os.fsencode(script), durable=False)
    disk.remove(residence.attempt_file(project))


def _new_folder(project: Project) -> str:
    """Outside the repository, where a pipe would trouble whatever copies or searches it."""
    base = os.environ.get("XDG_RUNTIME_DIR", "")
    if not (os.path.isabs(base) and os.path.isdir(base) and os.stat(base).st_uid == os.getuid()):
        base = platformdirs.user_cache_dir()
    os.makedirs(parent := os.path.join(base, "gitsentry", "residents"), 0o700, exist_ok=True)
    last = os.fsdecode(disk.read_bytes(residence.address_file(project))).splitlines()
    for entry in list(os.scandir(parent)):  # those of killed ones, which may hold a request
        with suppress(OSError):
            is_old = entry.path in last or time.time() - entry.stat().st_mtime > _YOUNG
            if is_old and not residence.is_listening(entry.path):
                shutil.rmtree(entry.path)
    return os.path.join(parent, os.urandom(8).hex())
