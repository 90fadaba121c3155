"""Browsing files by who wrote them."""

from itertools import groupby
from typing import Any, NamedTuple

from gitsentry.base.text import one_line
from gitsentry.changes import timeline
from gitsentry.changes.blame import Line
from gitsentry.changes.reasons import Reasons
from gitsentry.changes.settle import settle_changes
from gitsentry.git.process import nul_split
from gitsentry.git.repo import ignored_by
from gitsentry.memory.remember import inside
from gitsentry.ops.blame import blame
from gitsentry.project import Project
from gitsentry.savepoints.hunks import IGNORED, PRIVATE, redacted_lines
from gitsentry.savepoints.points import worktree_key

_RECENT_CHANGES = 500
MAX_LINES, MAX_WIDTH = 10_000, 1000


class File(NamedTuple):
    path: str
    changed: str  # when, if lately


class Annotated(NamedTuple):
    runs: list[dict[str, Any]]  # of neighbouring lines with one origin: the first's, and `texts`
    lines: int = 0
    by_agents: int = 0
    note: str = ""


def files(project: Project, query: str = "") -> list[File]:
    """Those that git does not ignore and whose path has every word, the last changed first."""
    listing = ("ls-files", "-z", "--exclude-standard")
    present = {*nul_split(project.repo.run(*listing, "--cached", "--others"))}
    present -= {*nul_split(project.repo.run(*listing, "--deleted"))}
    settle_changes(project, patient=True)
    recent = timeline.find(project, worktree=worktree_key(project), limit=_RECENT_CHANGES)
    changed = {file.path: change.time for change in reversed(recent) for file in change.files}
    wanted = query.casefold().split()
    found = [
        File(path, changed.get(path, ""))
        for path in sorted(present)
        if not path.endswith("/") and all(word in path.casefold() for word in wanted)
    ]
    return sorted(found, key=lambda file: file.changed, reverse=True)


def annotated(project: Project, path: str) -> Annotated:
    """A file's text without its secrets, beside who wrote it and what they were asked."""
    path = inside(project, path)
    if ignored_by(project.repo, [path]):
        return Annotated([], note=IGNORED)
    found, reasons = blame(project, path), Reasons(project)
    if (texts := redacted_lines(project, found.text.content, path)) is None:
        return Annotated([], note=PRIVATE)

    def origin(line: Line) -> object:
        return line.step or line.origin.commit

    runs = []
    for _, group in groupby(found.lines[:MAX_LINES], origin):
        first, *rest = group
        shown = texts[first.number - 1 : first.number + len(rest)]
        asked = one_line(reasons.prompt_text(first.step), 100) if first.step else ""
        runs.append(first.as_json() | {"asked": asked, "texts": list(map(_narrowed, shown))})
    note = f"Only the first {MAX_LINES:,} lines show." if len(found.lines) > MAX_LINES else ""
    return Annotated(runs, len(found.lines), sum(bool(line.step) for line in found.lines), note)


def _narrowed(text: str) -> str:
    return text[:MAX_WIDTH] + "…" if len(text) > MAX_WIDTH else text.removesuffix("\r")
