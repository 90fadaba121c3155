"""Noticing that the installed gitsentry is no longer the one that this process has loaded."""

import os
import time
from collections.abc import Iterator

from gitsentry.base import disk
from gitsentry.base.shipped import PACKAGE
from gitsentry.base.watcher import Unwatchable, Watcher

_COMPILED = "__pycache__"
_PAUSE = 1  # seconds between looks at every file, where they cannot be watched


class Code:
    def __init__(self) -> None:
        self._watcher: Watcher | None
        try:
            self._watcher = Watcher(PACKAGE)
            self._watcher.extend(lambda folder: folder.endswith(_COMPILED))
            self._watcher.take()
        except Unwatchable:
            self._watcher = None
        self._stamps = dict(_stamps())
        self._looked = time.monotonic()

    def changed(self) -> bool:
        """An installer replaces every file, so one of them is enough to notice an upgrade."""
        first = os.path.join(PACKAGE, "__init__.py")
        if disk.stamp(first) != self._stamps.get(first):
            return True
        if self._watcher:
            files, complete = self._watcher.take()
            if complete and not files:
                return False
        elif time.monotonic() - self._looked < _PAUSE:
            return False
        self._looked = time.monotonic()
        return dict(_stamps()) != self._stamps


def _stamps() -> Iterator[tuple[str, list[int]]]:
    for folder, inner, names in os.walk(PACKAGE):
        inner[:] = [name for name in inner if name != _COMPILED]
        for name in names:
            yield (path := os.path.join(folder, name)), disk.stamp(path)
