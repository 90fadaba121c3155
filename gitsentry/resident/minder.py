"""Started by a hook that has waited for a while: ends the resident if it hangs.

The hook then reads an end of file and does the work itself. The resident has to die first, since
it may hold the store's lock, and would do the same work again if it woke.
"""

import os
import signal
import time
from contextlib import suppress

from gitsentry.base import disk
from gitsentry.project.residence import is_listening, process_of
from gitsentry.resident.door import HEARTBEAT
from gitsentry.resident.request import DECLINED

_LOOK = 0.25  # seconds
_SILENT_LOOKS = 12  # counted, not timed, so that a machine that slept kills nothing


def mind(folder: str, slot: str) -> int:
    heard, silent = None, 0
    while silent < _SILENT_LOOKS:
        if not (os.path.exists(os.path.join(folder, slot)) and is_listening(folder)):
            break
        time.sleep(_LOOK)
        beat = disk.stamp(os.path.join(folder, HEARTBEAT))
        heard, silent = beat, silent + 1 if beat == heard else 0
    else:
        if pid := process_of(folder):
            os.kill(pid, signal.SIGKILL)
        else:
            _release_caller(os.path.join(folder, f"{slot}.reply"))
    return 0


def _release_caller(reply: str) -> None:
    with suppress(OSError):
        os.write(os.open(reply, os.O_WRONLY | os.O_NONBLOCK), DECLINED)
