"""A few numbers that tell later how much of a file is still there."""

import os
from collections.abc import Collection
from zlib import crc32

SAMPLE = 16
MAX_BYTES = 1 << 20
KEPT_SHARE = 0.3  # with less than this left, a file counts as rewritten


def is_small(path: str) -> bool:
    return os.path.isfile(path) and os.path.getsize(path) <= MAX_BYTES


def line_marks(path: str) -> set[int]:
    """Sixteen bits for each line that says something: too few to give a line away."""
    try:
        if not is_small(path):
            return set()
        with open(path, "rb") as file:
            lines = [b"".join(line.split()) for line in file.read().splitlines()]
    except OSError:
        return set()
    return {crc32(line) & 0xFFFF for line in lines if len(line) > 5}


def sketch(path: str) -> list[int]:
    marks = sorted(line_marks(path))
    count = min(SAMPLE, len(marks))
    return [marks[n * len(marks) // count] for n in range(count)]


def share_kept(marks: Collection[object], path: str) -> float:
    now = line_marks(path)
    return sum(isinstance(mark, int) and mark in now for mark in marks) / len(marks)
