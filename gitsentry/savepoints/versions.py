"""The versions of files that save points hold and the tree no longer does."""

import os
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from itertools import pairwise

from gitsentry.base import clock
from gitsentry.base.errors import SentryError
from gitsentry.base.state import State, file_name
from gitsentry.git.process import Git, nul_join, nul_split
from gitsentry.project import Project
from gitsentry.savepoints import retention
from gitsentry.savepoints.history import History
from gitsentry.savepoints.points import SavePoint
from gitsentry.savepoints.retention import Version

EMPTY_TREE = "4b825dc642cb6eb9a060e54bf8d69288fbee4904"
_MOST_COMPARED = 4 << 20
_REMEMBERED = 50_000


def past_versions(git: Git, points: Sequence[SavePoint]) -> list[Version]:
    """Every version that left a worktree, in the order of leaving. `points` are newest first."""
    lines = defaultdict(list)
    for point in reversed(points):
        lines[point.worktree].append(point)
    found = [version for line in lines.values() for version in _left(git, line)]
    size = sizes(git, {blob for v in found for blob in (v.blob, v.successor) if blob})
    return [
        v._replace(size=size[v.blob], successor_size=size.get(v.successor, 0))
        for v in found
        if v.blob in size
    ]


def blobs_of(git: Git, points: Iterable[SavePoint]) -> set[str]:
    """With their trees."""
    trees = "".join(f"{point.tree}\n" for point in points).encode()
    return set(
        git.text("rev-list", "--objects", "--no-object-names", "--stdin", input=trees).split()
    )


def sizes(git: Git, blobs: Iterable[str], measure: str = "objectsize") -> dict[str, int]:
    listing = "".join(f"{blob}\n" for blob in blobs).encode()
    command = ("cat-file", "--buffer", f"--batch-check=%(objectname) %({measure})")
    rows = (row.split() for row in git.text(*command, input=listing).splitlines())
    return {blob: int(size) for blob, size in rows if size != "missing"}


def vanished(project: Project, versions: Sequence[Version]) -> list[Version]:
    """Those that no commit had, and that were deleted or wiped rather than edited."""
    # Content that came back and left again counts from the last time.
    latest = {(v.until.worktree, v.path, v.blob): v for v in versions if v.size}
    theirs = History(project.home, project.repo, "").reading()
    committed = _committed(theirs, list(latest.values()))
    verdicts = State(os.path.join(project.home, "state", "vanished.json"))
    known = verdicts.read()
    names: dict[str, tuple[Version, list[str]]] = {}
    found = []
    for (key, version), blobs in zip(latest.items(), committed, strict=True):
        if version.blob in blobs:
            continue
        if not (blobs or version.successor):
            found.append(version)
        elif max(version.size, version.successor_size) > _MOST_COMPARED:
            if not version.size < version.successor_size <= 1.5 * version.size:  # as a log grows
                found.append(version)
        else:
            place = file_name(" ".join(key[:2]))  # two files may share a blob
            names[" ".join([version.blob, version.successor, *blobs, place])] = version, blobs
    new = {name: each for name, each in names.items() if name not in known}
    known |= zip(new, _compared(project.store.git, theirs, list(new.values())), strict=True)
    if new:
        verdicts.write(dict(list(known.items())[-_REMEMBERED:]))
    return found + [version for name, (version, _) in names.items() if known[name]]


def _left(git: Git, line: Sequence[SavePoint]) -> Iterator[Version]:
    began: dict[str, int] = {}
    uncovered: dict[str, Version] = {}  # whether these lived on shows when they are held again
    for number, changes in enumerate(_changes(git, line), 1):
        point = line[number]
        skipped = set(point.skipped) if changes else ()
        for path, old, new in changes:
            first = began.pop(path, 0)
            if new:
                began[path] = number
            if not old:
                if path in uncovered:
                    yield uncovered.pop(path)._replace(successor=new)
                continue
            since = clock.epoch(line[first].time) if first else 0
            version = Version(path, old, 0, _Span(line, first, number), since, point, new, 0)
            if not new and _is_under(path, skipped):
                uncovered[path] = version
            else:
                yield version
    yield from uncovered.values()


class _Span(Sequence[SavePoint]):
    """Part of a list, without the copy: a checkout ends thousands of long-lived versions."""

    def __init__(self, line: Sequence[SavePoint], start: int, stop: int) -> None:
        self._line, self._places = line, range(start, stop)

    def __len__(self) -> int:
        return len(self._places)

    def __getitem__(self, place: int) -> SavePoint:  # type: ignore[override]
        return self._line[self._places[place]]


def _is_under(path: str, skipped: Container[str]) -> bool:
    folders = (path[: end + 1] for end, letter in enumerate(path) if letter == "/")
    return path in skipped or any(folder in skipped for folder in folders)


def _changes(git: Git, line: Sequence[SavePoint]) -> Iterator[list[tuple[str, str, str]]]:
    """For each pair of neighbours, the path, old blob and new blob of each file that differs."""
    pairs = [f"{old.tree} {new.tree}\n".encode() for old, new in pairwise(line)]
    output = git.run("diff-tree", "--stdin", "-r", "-z", "--no-renames", input=b"".join(pairs))
    place = 0
    for pair in pairs:
        if not output.startswith(pair, place):
            raise SentryError("a save point cannot be read", "Run `git sentry doctor --fix`.")
        place += len(pair)
        changes = []
        while output.startswith(b":", place):
            end = output.index(b"\0", output.index(b"\0", place) + 1) + 1
            about, path = nul_split(output[place:end])
            old, new = (blob if blob.strip("0") else "" for blob in about.split()[2:4])
            changes += [(path, old, new)] if old != new else []
            place = end
        yield changes


def _committed(theirs: Git, versions: Sequence[Version]) -> list[list[str]]:
    """For each, what HEAD had at its path just before it left and just after."""
    asked = [
        [f"{head}:{v.path}" for head in {v.holders[-1].head, v.until.head} if head]
        for v in versions
    ]
    # Git's answer repeats a name that it cannot find, so a line break in it would shift the rest.
    names = list({name: None for each in asked for name in each if "\n" not in name})
    command = ("cat-file", "-z", "--buffer", "--batch-check=%(objectname) %(objecttype)")
    rows = theirs.text(*command, input=nul_join(names), ok=(0, 128)).split("\n")
    found = {n: row[:-5] for n, row in zip(names, rows, strict=False) if row.endswith(" blob")}
    return [sorted({found[name] for name in each if name in found}) for each in asked]


def _compared(ours: Git, theirs: Git, cases: list[tuple[Version, list[str]]]) -> Iterator[bool]:
    saved = ours.objects(blob for v, _ in cases for blob in (v.blob, v.successor) if blob)
    size = sizes(theirs, {blob for _, blobs in cases for blob in blobs}) if cases else {}
    small = [[b for b in blobs if 0 < size.get(b, 0) <= 2 * _MOST_COMPARED] for _, blobs in cases]
    committed = theirs.objects(blob for blobs in small for blob in blobs)
    for (version, _), blobs in zip(cases, small, strict=True):
        old, new = next(saved), next(saved) if version.successor else b""
        yield retention.is_wiped(old, [next(committed, b"") for _ in blobs], new)
