"""Moving work in progress to another machine. Staged state and history stay behind."""

import json
import os
from collections.abc import Collection, Iterator
from contextlib import suppress
from shutil import copyfileobj
from typing import Any, BinaryIO, NamedTuple

from gitsentry.base import clock
from gitsentry.base.errors import SentryError
from gitsentry.base.state import file_name
from gitsentry.base.text import one_line
from gitsentry.git.process import nul_split
from gitsentry.git.repo import Repo
from gitsentry.git.status import status
from gitsentry.project import Project
from gitsentry.savepoints import points, received, trees
from gitsentry.savepoints.coverage import Coverage
from gitsentry.savepoints.plan import selector
from gitsentry.savepoints.points import SavePoint
from gitsentry.savepoints.workspace import workspace


class Outgoing(NamedTuple):
    """What differs from commits that another machine can have. No ignored file is among it."""

    files: trees.Files
    deleted: list[str]
    skipped: list[str]
    bases: dict[str, list[str]]  # for each repository, best first; it differs from all of them

    def without(self, paths: Collection[str]) -> "Outgoing":
        files = {path: entry for path, entry in self.files.items() if path not in paths}
        return self._replace(files=files, skipped=sorted({*self.skipped, *paths}))


def outgoing(project: Project, point: SavePoint) -> Outgoing:
    """`point` must be the present state: git is asked what changed, as it knows the filters."""
    details = points.details_of(project, point)
    coverage = Coverage(details, point.skipped, point.included)
    names: set[str] = set()
    bases = {}
    saved = trees.entries(project.store.git, point.tree)
    for prefix, state in details["repos"].items():
        if prefix and coverage.is_ignored(prefix):
            continue
        repo = Repo.discover(os.path.join(project.repo.root, prefix)) if prefix else project.repo
        head = state["commit"]
        pushed = head and _newest_pushed(repo, head)
        bases[prefix] = [] if prefix and not pushed else [*filter(None, {head: 0, pushed: 0})]
        changed = set(status(repo).changed)
        if not bases[prefix]:
            changed.update(nul_split(repo.run("ls-files", "-z")))
        elif pushed:
            changed.update(trees.differences(repo, pushed, head))
        changed -= repo.ignored(
            [path for path in changed if f"{prefix}/{path}".lstrip("/") in saved]
        )
        names.update(f"{prefix}/{path}".lstrip("/") for path in changed if not path.endswith("/"))
    names = {path for path in names if not (path in saved and coverage.is_ignored(path))}
    absent = names - saved.keys() - details["repos"].keys()
    skipped = {p for p in absent if not os.path.isdir(os.path.join(project.repo.root, p))}
    skipped = {path for path in skipped if coverage.status(path) != "held"}
    files = {path: saved[path] for path in sorted(names & saved.keys())}
    return Outgoing(files, sorted(absent - skipped), sorted(skipped), bases)


def contents(project: Project, files: trees.Files) -> Iterator[tuple[str, bytes]]:
    """Each path with its content, for the caller to scan."""
    found = project.store.git.objects(entry.split()[1] for entry in files.values())
    yield from zip(files, found, strict=True)


def pack(project: Project, point: SavePoint, work: Outgoing, out: BinaryIO) -> None:
    """Write one line of JSON and a git pack."""
    details = points.details_of(project, point)
    with workspace(project) as space:
        tree = trees.build(space.git(), work.files)
        about = {
            "v": points.VERSION,
            **{name: getattr(point, name) for name in ("time", "message", "head", "branch")},
            "tree": tree,
            "skipped": work.skipped,
            "deleted": work.deleted,
            "bases": work.bases,
            "umask": details["umask"],
            "modes": {path: mode for path, mode in details["modes"].items() if path in work.files},
            "follows": received.versions(project, [*work.files, *work.deleted]),
        }
        out.write(json.dumps(about).encode() + b"\n")
        command = ("pack-objects", "-q", "--revs", "--stdout")
        with project.store.git.reading(*command, input=f"{tree}\n".encode()) as stream:
            copyfileobj(stream, out)
        received.note_versions(project, work.files)


def _newest_pushed(repo: Repo, head: str) -> str | None:
    """The newest commit behind `head` that some remote has."""
    listed = repo.text("rev-list", "--boundary", head, "--not", "--remotes").split()
    return next((oid[1:] for oid in listed if oid[0] == "-"), None) if listed else head


def adopt(project: Project, packed: BinaryIO, source: str) -> SavePoint:
    """Store what `pack` wrote as a save point of the worktree `from-SOURCE`, once."""
    try:
        about = json.loads(packed.readline(64 << 20))
        draft, details = _described(about, source)
        ignored = [os.fspath(path) for path in about.get("included", ())]
    except (ValueError, KeyError, TypeError, AttributeError, OverflowError):
        raise SentryError("a received save point is malformed") from None
    with workspace(project) as space:
        unpacking = project.store.git.start("index-pack", "--stdin", "--strict")
        assert unpacking.process.stdin
        with suppress(BrokenPipeError):  # git has said why
            copyfileobj(packed, unpacking.process.stdin)
        unpacking.finish()
        project.store.git.run("rev-list", "--objects", "--quiet", f"{draft.tree}^{{tree}}")
        if ignored:  # format 1 sent the ignored files that a save point held
            held = filter(selector(ignored), trees.entries(space.git(), draft.tree))
            tree = trees.build(space.git(), dict.fromkeys(held), on=draft.tree)
            draft = draft._replace(tree=tree, skipped=(*draft.skipped, *ignored))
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
        worktree=received.PREFIX + file_name(source),
        skipped=tuple(map(os.fspath, about["skipped"])),
        order=max(0, round(taken * 1000)),
        tree=bytes.fromhex(about["tree"]).hex(),
    )
    modes = {path: mode & 0o777 for path, mode in about["modes"].items()}
    details = {"umask": about["umask"] & 0o777, "modes": modes, "repos": {}}
    if about["v"] > 1:
        details |= {
            "bases": {prefix: _ids(commits) for prefix, commits in about["bases"].items()},
            "deleted": [os.fspath(path) for path in about["deleted"]],
            "follows": {path: _ids(blobs) for path, blobs in about["follows"].items()},
        }
    return draft, details


def _ids(listed: list[str]) -> list[str]:
    return [bytes.fromhex(oid).hex() for oid in listed]
