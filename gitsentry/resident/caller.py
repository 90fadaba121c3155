"""Standing in for a caller: its folder, its environment and its streams. One at a time."""

import io
import os
import sys
import time
import traceback
from collections.abc import Callable, Mapping

from gitsentry.resident.request import Request, reply
from gitsentry.shell.walk import trace


class Stage:
    def __init__(self) -> None:
        self._environment: Mapping[str, str] | None = None
        self._applied: dict[bytes, bytes] = {}

    def set_for(self, request: Request) -> None:
        os.chdir(request.cwd)
        os.umask(request.umask)
        trace.cache_clear()  # it read the last caller's variables, and files as they were then
        if request.environment is not self._environment or self._applied != dict(os.environb):
            # A git hook that we cause ourselves must not wait for us.
            wanted = {**request.environment, "GITSENTRY_RESIDENT": "0"}
            for name in os.environ.keys() - wanted.keys():
                del os.environ[name]
            os.environ.update({n: v for n, v in wanted.items() if os.environ.get(n) != v})
            time.tzset()
            self._environment, self._applied = request.environment, dict(os.environb)


def perform(hook: Callable[[], int], stdin: bytes) -> bytes:
    """The reply that carries what `hook` printed and returned."""
    out, err = io.BytesIO(), io.BytesIO()
    own = sys.stdin, sys.stdout, sys.stderr
    streams = [
        io.TextIOWrapper(buffer, "utf-8", "backslashreplace", write_through=True)
        for buffer in (io.BytesIO(stdin), out, err)
    ]
    sys.stdin, sys.stdout, sys.stderr = streams
    try:
        status = hook()
    except Exception:  # as under GITSENTRY_DEBUG
        traceback.print_exc()
        status = 1
    finally:
        sys.stdin, sys.stdout, sys.stderr = own
    return reply(status, out.getvalue(), err.getvalue())
