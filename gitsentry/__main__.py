"""The `git-sentry` program. Hooks are dispatched here, before the CLI library is loaded."""

import atexit
import gc
import os
import sys
from contextlib import suppress

from gitsentry.hosts import entry


def main() -> None:
    gc.set_threshold(50_000)  # most of what a short run allocates is modules, and stays
    status: list[int] = []
    atexit.register(_leave, status)  # the first to be registered runs last
    status.append(_run(sys.argv[1:]))
    sys.exit(status[0])


def _leave(status: list[int]) -> None:
    """Taking the interpreter apart would be a fifth of a hook's time."""
    if status:
        for stream in filter(None, (sys.stdout, sys.stderr)):
            with suppress(OSError, ValueError):  # a command has reported that already
                stream.flush()
        os._exit(status[0])


def _run(words: list[str]) -> int:
    if hook := entry.hook_for(words):
        status = entry.ask_resident(words)
        return hook() if status is None else status
    match words:
        case ["resident", "serve"]:
            from gitsentry.resident.main import serve

            return serve()
        case ["resident", "live", brain]:
            from gitsentry.resident.mesh import live

            return live(brain)
        case ["resident", "mind", folder, slot]:
            from gitsentry.resident.minder import mind

            return mind(folder, slot)
        case ["failed-output", root]:
            from gitsentry.hosts.failed_output import run as redact_stdout

            return redact_stdout(root)
        case _:
            from gitsentry.cli.start import run as run_cli

            return run_cli()


if __name__ == "__main__":
    main()
