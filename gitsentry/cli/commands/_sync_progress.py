"""Progress of a transfer on stderr, once it has proved long."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

QUIET_SECONDS = 1.5


@contextmanager
def progress_line() -> Iterator[Callable[[str, int, int], None]]:
    terminal = sys.stderr.isatty()
    due = time.monotonic() + QUIET_SECONDS
    shown = ""

    def show(stage: str, done: int, total: int) -> None:
        nonlocal due, shown
        if time.monotonic() >= due or shown not in ("", stage):
            due, shown = time.monotonic() + (0.1 if terminal else 5), stage
            line = f"{stage}: {done * 100 // total}%" if total else f"{stage}…"
            print(
                line.ljust(30) if terminal else line,
                end="\r" if terminal else "\n",
                file=sys.stderr,
            )

    try:
        yield show
    finally:
        if shown and terminal:
            print(" " * 30, end="\r", file=sys.stderr)
