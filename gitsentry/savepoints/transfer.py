"""Moving a save point's files to another machine. Staged state and history stay behind."""

import json
import os
from collections.abc import Collection, Iterator
from contextlib import suppress
from shutil import copyfileobj
from typing import Any, BinaryIO

from gitsentry import clock
from gitsentry.errors import SentryError
from gitsentry.git.process import nul_join
from gitsentry.project import Project
from gitsentry.savepoints import points
from gitsentry.savepoints.plan import entries
from gitsentry.savepoints.points import SavePoint
from gitsentry.savepoints.workspace import workspace
from gitsentry.state import file_name
from gitsentry.text import one_line


def files(project: Project, point: SavePoint) -> Iterator[tuple[str, bytes]]:
    """Each path with its content, for the caller to scan."""
    listed = entries(project.store.git, point.tree)
    contents = project.store.git.objects(entry.split()[1] for entry in listed.values())
    yield from zip(listed, contents, strict=True)


def pack(
    project: Project, point: SavePoint, out: BinaryIO, leave_out: Collection[str] = ()
) -> None:
    """Write one line of JSON and a git pack. Restoring it leaves the `leave_out` paths alone."""
    details = points.details_of(project, point)
    with workspace(project) as space:
        git = space.git()
        git.run("read-tree", point.tree)
        git.run("update-index", "--force-remove", "-z", "--stdin", input=nul_join([*leave_out]))
        tree = git.text("write-tree")
        about = point.as_json() | {"tree": tree, "skipped": sorted({*point.skipped, *leave_out})}
        about |= {"v": points.VERSION, "umask": details["umask"], "modes": details["modes"]}
        out.write(json.dumps(about).encode() + b"\n")
        command = ("pack-objects", "-q", "--revs", "--stdout")
        with git.reading(*command, input=f"{tree}\n".encode()) as stream:
            copyfileobj(stream, out)


def adopt(project: Project, packed: BinaryIO, source: str) -> SavePoint:
    """Store what `pack` wrote as a save point of the worktree `from-SOURCE`, once."""
    try:
        draft, details = _described(json.loads(packed.readline(64 << 20)), source)
    except (ValueError, KeyError, TypeError, AttributeError, OverflowError):
        raise SentryError("a received save point is malformed") from None
    with project.store.lock():
        unpacking = project.store.git.start("index-pack", "--stdin", "--strict")
        assert unpacking.process.stdin
        with suppress(BrokenPipeError):  # git has said why
            copyfileobj(packed, unpacking.process.stdin)
        unpacking.finish()
        project.store.git.run("rev-list", "--objects", "--quiet", f"{draft.tree}^{{tree}}")
        return points.write_point(
            project, draft._replace(details=points.write_details(project, details))
        )


def _described(about: dict[str, Any], source: str) -> tuple[SavePoint, dict[str, Any]]:
    if about["v"] > points.VERSION:
        raise SentryError("a received save point is from a newer gitsentry", "Upgrade gitsentry.")
    taken = clock.epoch(about["time"])
    draft = SavePoint(
        "",
        clock.iso(taken),
        one_line(about["message"], 200),
        "sync",
        about["head"] and bytes.fromhex(about["head"]).hex(),
        about["branch"] and one_line(about["branch"], 200),
        worktree=f"from-{file_name(source)}",
        skipped=tuple(map(os.fspath, about["skipped"])),
        order=max(0, round(taken * 1000)),
        tree=bytes.fromhex(about["tree"]).hex(),
    )
    modes = {path: mode & 0o777 for path, mode in about["modes"].items()}
    return draft, {"umask": about["umask"] & 0o777, "modes": modes, "repos": {}}
