"""Started by a hook that has waited for a while: ends the resident if it hangs.

The hook then reads an end of file and does the work itself. The resident has to die first, since
it may hold the store's lock, and would do the same work again if it woke.
"""

import os
import signal
import subprocess
import sys
import time
from contextlib import suppress

from gitsentry.base import disk
from gitsentry.project.residence import is_listening, process_of
from gitsentry.resident.door import HEARTBEAT, LONGEST_WORK
from gitsentry.resident.request import DECLINED

_LOOK = 0.25  # seconds. Looks are counted, not timed, so that a machine that slept kills nothing.
_SILENT_LOOKS = 12


def mind(folder: str, slot: str) -> int:
    """Stdin is the pipe on which the hook waits."""
    heard, silent, pid = None, 0, process_of(folder)
    request = os.path.join(folder, slot)
    for _ in range(int(LONGEST_WORK / _LOOK)):
        if not (os.path.exists(request) and is_listening(folder)):
            pid = 0
            break
        signs = disk.stamp(os.path.join(folder, HEARTBEAT)), _processor_time(pid)
        heard, silent = signs, silent + 1 if signs == heard else 0
        if silent >= _SILENT_LOOKS:
            break
        time.sleep(_LOOK)
    if pid:
        os.kill(pid, signal.SIGKILL)
    else:
        _release_caller(f"{request}.reply")
    return 0


def _processor_time(pid: int) -> object:
    """A library that works for long without letting other threads run stops the heartbeat."""
    if sys.platform == "linux":
        return disk.read_bytes(f"/proc/{pid}/stat").rpartition(b") ")[2].split()[11:13]
    return subprocess.run(["/bin/ps", "-o", "time=", "-p", str(pid)], capture_output=True).stdout


def _release_caller(reply: str) -> None:
    """Unless it was answered: then another caller's pipe has that name."""
    with suppress(OSError):
        pipe = os.open(reply, os.O_WRONLY | os.O_NONBLOCK)
        if os.path.sameopenfile(pipe, sys.stdin.fileno()):
            os.write(pipe, DECLINED)
