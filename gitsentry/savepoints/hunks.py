"""The changed lines between two saved trees, without the secrets that the files hold.

A hunk alone cannot be judged: the middle of a private key, or a row under a `password` column,
looks harmless. So each file is redacted whole, and the hunks take their lines from that.
"""

import re
from codecs import BOM_UTF8
from collections.abc import Iterator, Sequence
from io import BytesIO
from typing import NamedTuple

import pygit2

from gitsentry.detect.content import secrets_in
from gitsentry.project import Project
from gitsentry.savepoints.diff import Entry

_DOTENV = re.compile(r"(?i)(^|/)(\.env(rc|\.(?!example|sample|template|dist)[^/]*)?|[^/]+\.env)$")
PRIVATE = "This file holds credentials, so its content is not shown."
IGNORED = "Git ignores this file, so its content is not shown."


class Line(NamedTuple):
    mark: str  # "+", "-" or " "; "@" heads a hunk, and "\" follows a line with no line end
    old: int | None
    new: int | None
    text: str
    unseen: str = ""  # its line end or byte order mark, if that is among what changed

    def as_json(self) -> list[object]:
        return list(self)


class Hunks(NamedTuple):
    lines: Sequence[Line] = ()
    added: int = 0
    removed: int = 0
    note: str = ""  # why there are no lines


def hunks_of(project: Project, entries: Sequence[Entry], max_bytes: int) -> Iterator[Hunks]:
    """Each entry's hunks, in order, with one file in memory at a time."""
    git = project.store.git
    changed = [entry.blobs for entry in entries if len({*entry.blobs}) > 1 and not entry.ignored]
    ids = "\n".join(id for blobs in changed for id in blobs if id)
    rows = map(str.split, git.text("cat-file", "--batch-check", input=ids.encode()).splitlines())
    small = {"", *(row[0] for row in rows if row[1] == "blob" and int(row[2]) <= max_bytes)}
    contents = git.objects(id for blobs in changed if small >= set(blobs) for id in blobs if id)
    for entry in entries:
        if entry.blobs[0] == entry.blobs[1]:
            yield Hunks()
        elif entry.ignored:
            yield Hunks(note=IGNORED)
        elif not small >= set(entry.blobs):
            yield Hunks(note="This file is too large to show.")
        else:
            old, new = (next(contents) if id else b"" for id in entry.blobs)
            yield compared(project, old, new, entry.was or entry.path, entry.path)


def compared(project: Project, old: bytes, new: bytes, old_path: str, path: str) -> Hunks:
    if b"\0" in old or b"\0" in new:
        return Hunks(note="This is a binary file.")
    patch = pygit2.Patch.create_from(old, new, flag=pygit2.enums.DiffOption.FORCE_TEXT)
    _, added, removed = patch.line_stats
    before, after = redacted_lines(project, old, old_path), redacted_lines(project, new, path)
    if before is None or after is None:
        return Hunks((), added, removed, PRIVATE)
    changed = (line for hunk in patch.hunks for line in hunk.lines if line.origin in "+-")
    mixed = {"CRLF", "LF"} <= set(map(_line_end, changed))
    marks = {"-": old.startswith(BOM_UTF8), "+": new.startswith(BOM_UTF8)}
    lines = []
    for hunk in patch.hunks:
        # Git's own heading would quote a line of the file.
        heading = f"@ -{hunk.old_start},{hunk.old_lines} +{hunk.new_start},{hunk.new_lines} @@"
        lines.append(Line("@", None, None, heading))
        for line in hunk.lines:
            if line.origin not in "+- ":
                lines.append(Line("\\", None, None, " No newline at end of file"))
                continue
            was, now = (n if n > 0 else None for n in (line.old_lineno, line.new_lineno))
            texts = {side[n - 1] for side, n in ((before, was), (after, now)) if n}
            # An unchanged line may be known for a secret on one side only.
            text = texts.pop().removesuffix("\r") if len(texts) == 1 else "[REDACTED]"
            unseen = [_line_end(line)] if mixed and line.origin in marks else []
            if marks.get(line.origin) and 1 in (was, now) and not all(marks.values()):
                unseen.insert(0, "BOM")
            lines.append(Line(line.origin, was, now, text, " ".join(filter(None, unseen))))
    return Hunks(lines, added, removed)


def _line_end(line: pygit2.DiffLine) -> str:
    content = line.raw_content
    return "CRLF" if content.endswith(b"\r\n") else "LF" if content.endswith(b"\n") else ""


def redacted_lines(project: Project, content: bytes, path: str) -> list[str] | None:
    """Its lines; None if the file as a whole is the secret."""
    if _DOTENV.search(path):
        return None
    text = project.redact(content.decode("utf-8-sig", "replace"), path)
    if any(secrets_in(BytesIO(text.encode()).read, path, project.secret_rules())):
        return None
    return text.split("\n")
