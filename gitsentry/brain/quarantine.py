"""The folder for what a repair sets aside."""

import os
from collections.abc import Iterable
from glob import glob

from gitsentry.base import disk

QUARANTINE = "damaged"


def scrub_quarantine(home: str, erased: Iterable[str]) -> None:
    from gitsentry.brain.entry import canonical  # hooks import this module for its name alone

    folder = os.path.join(home, QUARANTINE)
    marks = [b'"id":' + canonical(id) for id in erased]
    for name in glob("*.jsonl", root_dir=folder):
        lines = disk.read_bytes(os.path.join(folder, name)).splitlines(keepends=True)
        kept = [line for line in lines if not any(mark in line for mark in marks)]
        if kept != lines:
            disk.write_atomic(os.path.join(folder, name), b"".join(kept))
