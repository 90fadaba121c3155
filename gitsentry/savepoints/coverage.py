"""What a save point holds, which of that git ignored, and what it left out and why."""

import re
from collections.abc import Container, Iterator, Sequence
from typing import Any, Literal

from gitsentry.project import Project
from gitsentry.savepoints.points import SavePoint, details_of

Status = Literal["held", "rebuildable", "not held", "other worktree"]

TOO_LARGE = "over savepoints.max_file_size"
UNREADABLE = "unreadable"

_LOG = re.compile(r"(\.log([.-][\d.-]+)?|(^|/)nohup\.out|(^|/)logs?/[^/]+\.(out|err))$", re.I)


class Coverage:
    """Paths are from the root, with `/`. In the lists, a folder ends in `/`."""

    def __init__(
        self, details: dict[str, Any], skipped: Sequence[str], included: Sequence[str] = ()
    ) -> None:
        self.has_ignored = "ignored" in details  # format 1 held only those in `included`
        self.ignored = frozenset(details.get("ignored", included))
        self.rebuildable = frozenset(details.get("rebuildable", ()))
        self.worktrees = frozenset(details.get("worktrees", ()))
        self.repos = frozenset(details["repos"])
        reasons = details.get("left_out", {})
        self.left_out = {path: reasons.get(path, "too large or unreadable") for path in skipped}

    def is_ignored(self, path: str) -> bool:
        """Whether git ignored this file, left-out path or nested repository at the time."""
        return covers(self.ignored, path)

    def is_noise(self, path: str) -> bool:
        """An ignored log: that it changed is no step of anyone's work."""
        return is_log(path) and self.is_ignored(path)

    def status(self, path: str) -> Status:
        """Of a file or folder that existed at the time. A folder is held if all of it is.

        `FOLDER/.git` stands for a nested repository's commits, branches, tags and stashes.
        """
        if covers(self.worktrees, path):
            return "other worktree"
        if covers(self.rebuildable, path):
            return "rebuildable"
        above, found, _ = f"/{path}/".partition("/.git/")
        if found:
            return "held" if above and above[1:] in self.repos else "not held"
        return "not held" if self.not_held(path) else "held"

    def not_held(self, path: str) -> dict[str, str]:
        """What would be lost for good with this file or folder, and why. "" is the whole tree."""
        inside = f"{path.rstrip('/')}/".lstrip("/")
        names = {*_names(path), *(name for name in self.left_out if name.startswith(inside))}
        return {name: self.left_out[name] for name in sorted(names & self.left_out.keys())}


def coverage_of(project: Project, point: SavePoint) -> Coverage:
    return Coverage(details_of(project, point), point.skipped, point.included)


def is_log(path: str) -> bool:
    return bool(_LOG.search(path))


def folders_above(path: str) -> Iterator[str]:
    """Nearest first, without the root and without a closing `/`."""
    path = path.rstrip("/")
    while path := path.rpartition("/")[0]:
        yield path


def _names(path: str) -> Iterator[str]:
    for name in (path.rstrip("/"), *folders_above(path)):
        yield from (name, f"{name}/")


def covers(listed: Container[str], path: str) -> bool:
    return any(name in listed for name in _names(path))
