"""A save point's changes, file by file, without the secrets that the files hold.

A hunk alone cannot be judged: the middle of a private key, or a row under a `password` column,
looks harmless. So each file is redacted whole, and the hunks take their lines from that.
"""

import re
from io import BytesIO
from itertools import chain
from typing import Literal, NamedTuple

import pygit2

from gitsentry.errors import SentryError
from gitsentry.git.process import nul_split
from gitsentry.project import Project
from gitsentry.savepoints import points
from gitsentry.savepoints.points import SavePoint
from gitsentry.savepoints.workspace import workspace
from gitsentry.secrets.content import secrets_in
from gitsentry.secrets.redaction import redact
from gitsentry.secrets.settings import RULES

Against = Literal["previous", "next", "now"]
MAX_FILES = 500  # listed
MAX_OPEN = 30  # files whose lines come with the list
MAX_BYTES = 2 << 20  # of one file
MAX_LINES = 2000  # of one file's hunks
MAX_WIDTH = 1000
_STATUS = {"A": "added", "D": "deleted", "R": "renamed"}
_DOTENV = re.compile(r"(?i)(^|/)(\.env(rc|\.(?!example|sample|template|dist)[^/]*)?|[^/]+\.env)$")
_PRIVATE = "This file holds credentials, so its content is not shown."


class Line(NamedTuple):
    mark: str  # "+", "-", " ", or "@" between hunks
    old: int | None
    new: int | None
    text: str

    def as_json(self) -> list[object]:
        return list(self)


class File(NamedTuple):
    status: str  # added, deleted, modified or renamed
    path: str
    was: str = ""  # its name before a rename
    lines: list[Line] | None = None  # None when it has to be asked for by its path
    added: int = 0
    removed: int = 0
    note: str = ""


class Diff(NamedTuple):
    point: SavePoint
    here: bool  # it was taken in this worktree
    first: bool  # nothing is older, so there is nothing to compare it with
    total: int
    files: list[File]


class _Entry(NamedTuple):
    file: File
    modes: tuple[str, str]
    blobs: tuple[str, str]  # empty for a side that does not exist


def diff(project: Project, id: str, against: Against = "previous", path: str = "") -> Diff:
    """What led to a save point, what came right after it, or all that changed since."""
    known = points.list_points(project, everywhere=True)
    point = next((other for other in known if other.id == id), None)
    if point is None:
        raise SentryError(f"save point {id} is not stored here", "It expired, or was dropped.")
    here = point.worktree == points.worktree_key(project)
    line = [other for other in known if other.worktree == point.worktree]
    place = line.index(point)
    if against == "previous":
        if point is line[-1]:
            return Diff(point, here, True, 0, [])
        entries = _entries(project, line[place + 1].tree, point.tree)
    elif against == "next" and place:
        entries = _entries(project, point.tree, line[place - 1].tree)
    else:
        with workspace(project) as space:
            present = space.including(space.capture(), point.included).tree
            entries = _entries(project, point.tree, present)
    if path:
        entries = [entry for entry in entries if path in (entry.file.path, entry.file.was)]
    files = _opened(project, entries[:MAX_OPEN])
    files += [entry.file for entry in entries[len(files) : MAX_FILES]]
    return Diff(point, here, False, len(entries), files)


def _entries(project: Project, old: str, new: str) -> list[_Entry]:
    fields = iter(nul_split(project.store.git.run("diff-tree", "-r", "-z", "-M", old, new)))
    entries = []
    for header in fields:
        old_mode, new_mode, old_id, new_id, status = header[1:].split()
        was = next(fields) if status[0] == "R" else ""
        file = File(_STATUS.get(status[0], "modified"), next(fields), was)
        blobs = (old_id * (status != "A"), new_id * (status != "D"))
        entries.append(_Entry(file, (old_mode, new_mode), blobs))
    return entries


def _opened(project: Project, entries: list[_Entry]) -> list[File]:
    """The first files with their lines, until there is a page's worth."""
    git, files, shown = project.store.git, [], 0
    ids = dict.fromkeys(filter(None, chain.from_iterable(entry.blobs for entry in entries)))
    listing = git.text("cat-file", "--batch-check", input="\n".join(ids).encode())
    found = (row.split() for row in listing.splitlines())
    small = [row[0] for row in found if row[1] == "blob" and int(row[2]) <= MAX_BYTES]
    contents = {"": b"", **dict(zip(small, git.objects(small), strict=True))}
    for file, modes, blobs in entries:
        if shown >= MAX_LINES:
            break
        if blobs[0] == blobs[1]:
            note = f"The mode went from {modes[0][3:]} to {modes[1][3:]}." * (not file.was)
            file = file._replace(lines=[], note=note)
        elif not contents.keys() >= set(blobs):
            file = file._replace(lines=[], note="This file is too large to show.")
        else:
            file = _compared(project, file, contents[blobs[0]], contents[blobs[1]])
        files.append(file)
        shown += len(file.lines or ())
    return files


def _compared(project: Project, file: File, old: bytes, new: bytes) -> File:
    if b"\0" in old or b"\0" in new:
        return file._replace(lines=[], note="This is a binary file.")
    patch = pygit2.Patch.create_from(old, new, flag=pygit2.enums.DiffOption.FORCE_TEXT)
    file = file._replace(lines=[], added=patch.line_stats[1], removed=patch.line_stats[2])
    before = _redacted(project, old, file.was or file.path)
    after = _redacted(project, new, file.path)
    if before is None or after is None:
        return file._replace(note=_PRIVATE)
    lines: list[Line] = []
    for hunk in patch.hunks:
        if lines or max(hunk.old_start, hunk.new_start) > 1:
            lines.append(Line("@", None, None, ""))
        for line in hunk.lines:
            if len(lines) >= MAX_LINES:
                return file._replace(lines=lines, note=f"Only the first {MAX_LINES:,} lines show.")
            if line.origin not in "+- ":  # git's remark on a missing last newline
                continue
            was, now = (n if n > 0 else None for n in (line.old_lineno, line.new_lineno))
            texts = {side[n - 1] for side, n in ((before, was), (after, now)) if n}
            # An unchanged line may be known for a secret on one side only.
            text = texts.pop().removesuffix("\r") if len(texts) == 1 else "[REDACTED]"
            lines.append(
                Line(line.origin, was, now, text[:MAX_WIDTH] + "…" * (len(text) > MAX_WIDTH))
            )
    return file._replace(lines=lines)


def _redacted(project: Project, content: bytes, path: str) -> list[str] | None:
    """Its lines; None if the file as a whole is the secret."""
    if _DOTENV.search(path):
        return None
    rules = project.settings.get(RULES)
    text = redact(content.decode("utf-8-sig", "replace"), path, rules)
    if any(secrets_in(BytesIO(text.encode()).read, path, rules)):
        return None
    return text.split("\n")
