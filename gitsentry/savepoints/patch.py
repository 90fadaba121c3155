"""A patch to read. Save points hold untracked files, so secrets in it are redacted."""

from collections.abc import Iterator, Sequence

from gitsentry.project import Project
from gitsentry.savepoints.diff import Entry, entries, sides
from gitsentry.savepoints.hunks import hunks_of

MAX_BYTES = 16 << 20  # of one file


def patch(
    project: Project, old_id: str | None, new_id: str | None = None, paths: Sequence[str] = ()
) -> Iterator[str]:
    """Its lines, in git's layout."""
    found = entries(project, *sides(project, old_id, new_id), paths, renames=True)
    return patch_of(project, found)


def patch_of(project: Project, found: Sequence[Entry]) -> Iterator[str]:
    for entry, hunks in zip(found, hunks_of(project, found, MAX_BYTES), strict=True):
        yield from _heading(entry, has_lines=bool(hunks.lines))
        yield from (line.mark + line.text for line in hunks.lines)
        if hunks.note:
            yield hunks.note


def _heading(entry: Entry, *, has_lines: bool) -> Iterator[str]:
    was, path = (name.replace("\n", "\\n") for name in (entry.was or entry.path, entry.path))
    yield f"diff --git a/{was} b/{path}"
    if entry.status == "added":
        yield f"new file mode {entry.modes[1]}"
    elif entry.status == "deleted":
        yield f"deleted file mode {entry.modes[0]}"
    elif entry.modes[0] != entry.modes[1]:
        yield from (f"old mode {entry.modes[0]}", f"new mode {entry.modes[1]}")
    if entry.was:
        yield from (f"rename from {was}", f"rename to {path}")
    if has_lines:
        yield f"--- a/{was}" if entry.blobs[0] else "--- /dev/null"
        yield f"+++ b/{path}" if entry.blobs[1] else "+++ /dev/null"
