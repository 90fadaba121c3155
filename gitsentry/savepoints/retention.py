"""Which save points, and which versions of large files, to let go. Nothing here reads or writes."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from gitsentry.base import clock
from gitsentry.savepoints.points import SavePoint

ALWAYS = 20  # the newest of each worktree stay, however old: a clock can jump
HOUR, DAY = 3600, 86400
HOURLY_FOR = 14 * DAY
RISKY_FOR = 30 * DAY
LAST_COPY_FOR = 90 * DAY
LONGEST_PAUSE = 3 * DAY  # a longer gap between save points may be a jump of the clock
BRIEF_VERSIONS = 10  # of one file and day, among those that stood for less than an hour
LARGE = 64 << 10


class Version(NamedTuple):
    """One file's content, from the save point that first held it until it left the tree."""

    path: str
    blob: str
    size: int
    holders: Sequence[SavePoint]  # oldest first
    since: float  # 0 if it is older than the save points
    until: SavePoint  # the first one without it
    successor: str  # the blob that took its place; empty if the file was deleted
    successor_size: int


def expired(
    points: Sequence[SavePoint],
    now: float,
    keep_all: float,
    keep_daily: float,
    last_copies: Iterable[Version] = (),
) -> list[SavePoint]:
    """`points` are newest first. The last of each hour, and later of each day, stays."""
    needed = {version.holders[-1].id for version in last_copies}
    slots = set()
    gone = []
    ended = _ends(points, now)
    for point in expendable(points):
        taken = clock.epoch(point.time)
        age = now - taken
        idle = min(age, now - ended[point.id])
        if idle <= keep_all or (point.risky and idle <= RISKY_FOR):
            continue
        length = HOUR if age <= HOURLY_FOR else DAY
        slot = (point.worktree, length, taken // length)
        if (age > keep_daily or slot in slots) and point.id not in needed:
            gone.append(point)
        slots.add(slot)
    return gone


def _ends(points: Sequence[SavePoint], now: float) -> dict[str, float]:
    """When each stopped being the present: an unchanged tree gets no new save point for months."""
    ends, next_taken = {}, dict[str, float]()
    for point in points:
        ends[point.id] = next_taken.get(point.worktree, now)
        next_taken[point.worktree] = clock.epoch(point.time)
    return ends


def expendable(points: Sequence[SavePoint], always: int = ALWAYS) -> list[SavePoint]:
    """Those that are neither named nor among the newest of their worktree."""
    counts: dict[str, int] = {}
    found = []
    for point in points:
        counts[point.worktree] = counts.get(point.worktree, 0) + 1
        if counts[point.worktree] > always and not point.named:
            found.append(point)
    return found


def last_copies(
    vanished: Iterable[Version], points: Sequence[SavePoint], now: float
) -> list[Version]:
    """Those of the vanished versions that are still owed. `points` are newest first."""
    ages = _sure_ages(points, now)
    owed = []
    brief = defaultdict(list)
    for version in vanished:
        if ages.get(version.until.id, 0) > LAST_COPY_FOR + LONGEST_PAUSE:
            continue
        left = clock.epoch(version.until.time)
        if abs(left - version.since) >= HOUR:
            owed.append(version)
        else:
            brief[version.until.worktree, version.path, left // DAY].append(version)
    for versions in brief.values():
        versions.sort(
            key=lambda version: (not version.successor, version.size, version.until.order)
        )
        owed += versions[-BRIEF_VERSIONS:]
    return owed


def _sure_ages(points: Sequence[SavePoint], now: float) -> dict[str, float]:
    """Time since each point, with a long pause counted as a short one and none run backwards."""
    ages, counted, later = {}, 0.0, now
    for point in points:
        taken = clock.epoch(point.time)
        counted += min(max(later - taken, 0), LONGEST_PAUSE)
        ages[point.id], later = min(counted, now - taken), taken
    return ages


def is_superseded(version: Version) -> bool:
    """Whether the file lived on, at half its size or more."""
    return bool(version.successor) and version.successor_size * 2 >= version.size


def by_what_they_free(versions: Iterable[Version]) -> list[Version]:
    """The large ones: first those of the file that takes the most room, oldest first."""
    large = [version for version in versions if version.size >= LARGE]
    room: Counter[str] = Counter()
    for version in large:
        room[version.path] += version.size
    return sorted(large, key=lambda v: (-room[v.path], v.path, v.until.order))


def is_wiped(old: bytes, committed: Iterable[bytes], new: bytes) -> bool:
    """Whether `new` lacks half of the lines that no commit had, or a kilobyte of them."""
    own = set(old.splitlines()).difference(*(content.splitlines() for content in committed))
    lost = sum(map(len, own.difference(new.splitlines())))
    return lost > 0 and lost >= min(sum(map(len, own)) / 2, 1000)
