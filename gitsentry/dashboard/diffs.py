"""A change, or those around a save point, cut to what a page can show."""

from typing import Literal, NamedTuple

from gitsentry.base.errors import SentryError
from gitsentry.base.text import plural
from gitsentry.changes import timeline
from gitsentry.ops.changes import diff_of
from gitsentry.project import Project
from gitsentry.savepoints import points
from gitsentry.savepoints.diff import Entry, entries
from gitsentry.savepoints.hunks import Hunks, Line, hunks_of
from gitsentry.savepoints.points import SavePoint

Against = Literal["previous", "next", "now", "change"]
MAX_FILES = 500  # listed
MAX_OPEN = 30  # files whose lines come with the list
MAX_BYTES = 2 << 20  # of one file
MAX_LINES = 2000  # of one file's hunks
MAX_WIDTH = 1000


class File(NamedTuple):
    status: str  # added, deleted, modified or renamed
    path: str
    was: str = ""  # its name before a rename
    lines: list[Line] | None = None  # None when it has to be asked for by its path
    added: int = 0
    removed: int = 0
    note: str = ""


class Diff(NamedTuple):
    point: SavePoint | None  # for a change, the one before it, unless that has expired
    here: bool  # it was taken in this worktree
    first: bool  # nothing is older, so there is nothing to compare it with
    total: int
    files: list[File]
    note: str = ""


def diff(project: Project, id: str, against: Against = "previous", path: str = "") -> Diff:
    """What led to a save point, what came right after it, or all that changed since.

    With "change", `id` is a change's.
    """
    known = points.list_points(project, everywhere=True)
    if against == "change":
        return _of_change(project, id, known, path)
    point = next((other for other in known if other.id == id), None)
    if point is None:
        raise SentryError(f"save point {id} is not stored here", "It expired, or was dropped.")
    here = point.worktree == points.worktree_key(project)
    line = [other for other in known if other.worktree == point.worktree]
    place = line.index(point)
    if against == "previous":
        if point is line[-1]:
            return Diff(point, here, True, 0, [])
        found = entries(project, line[place + 1], point, renames=True)
    else:
        later = line[place - 1] if against == "next" and place else None
        found = entries(project, point, later, renames=True)
    return Diff(point, here, False, len(found), _files(project, found, path))


def _of_change(project: Project, id: str, known: list[SavePoint], path: str) -> Diff:
    change = timeline.named(project, id)[0]
    before = next((point for point in known if point.id == change.before), None)
    found, here = diff_of(project, change), change.worktree == points.worktree_key(project)
    gone = len(change.files) - len(found)
    note = f"The content of {plural(gone, 'file')} is no longer kept." if gone else ""
    return Diff(before, here, False, len(found), _files(project, found, path), note)


def _files(project: Project, found: list[Entry], path: str) -> list[File]:
    if path:
        found = [entry for entry in found if path in (entry.path, entry.was)]
    files, shown = [], 0
    for entry, hunks in zip(found, hunks_of(project, found[:MAX_OPEN], MAX_BYTES), strict=False):
        files.append(_opened(entry, hunks))
        shown += len(hunks.lines)
        if shown >= MAX_LINES:
            break
    files += [File(entry.status, entry.path, entry.was) for entry in found[len(files) : MAX_FILES]]
    return files


def _opened(entry: Entry, hunks: Hunks) -> File:
    lines, note = list(hunks.lines), hunks.note
    if lines and 1 in (lines[1].old, lines[1].new):  # nothing is left out above the first hunk
        del lines[0]
    if len(lines) > MAX_LINES:
        note = f"Only the first {MAX_LINES:,} lines show."
    elif entry.blobs[0] == entry.blobs[1] and not entry.was:
        note = f"The mode went from {entry.modes[0][3:]} to {entry.modes[1][3:]}."
    cut = [line._replace(text=_narrowed(line)) for line in lines[:MAX_LINES]]
    return File(entry.status, entry.path, entry.was, cut, hunks.added, hunks.removed, note)


def _narrowed(line: Line) -> str:
    text = "" if line.mark == "@" else line.text
    return text[:MAX_WIDTH] + "…" if len(text) > MAX_WIDTH else text
