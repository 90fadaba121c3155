"""Which save points to let go."""

from collections.abc import Sequence

from gitsentry import clock
from gitsentry.savepoints.points import SavePoint

ALWAYS = 20  # the newest of each worktree stay, however old: a clock can jump
HOUR, DAY = 3600, 86400
HOURLY_FOR = 14 * DAY
RISKY_FOR = 30 * DAY


def expired(
    points: Sequence[SavePoint], now: float, keep_all: float, keep_daily: float
) -> list[SavePoint]:
    """`points` are newest first. The last of each hour, and later of each day, stays."""
    slots = set()
    gone = []
    for point in expendable(points):
        taken = clock.epoch(point.time)
        age = now - taken
        if age <= keep_all or (point.risky and age <= RISKY_FOR):
            continue
        length = HOUR if age <= HOURLY_FOR else DAY
        slot = (point.worktree, length, taken // length)
        if age > keep_daily or slot in slots:
            gone.append(point)
        slots.add(slot)
    return gone


def expendable(points: Sequence[SavePoint], always: int = ALWAYS) -> list[SavePoint]:
    """Those that are neither named nor among the newest of their worktree."""
    counts: dict[str, int] = {}
    found = []
    for point in points:
        counts[point.worktree] = counts.get(point.worktree, 0) + 1
        if counts[point.worktree] > always and not point.named:
            found.append(point)
    return found
