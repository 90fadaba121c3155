"""The files that differ between many pairs of trees, from one run of git."""

import re
from collections.abc import Sequence

from gitsentry.changes.model import FileChange
from gitsentry.git.process import Git, GitError, nul_split

_RAW = ("diff-tree", "--stdin", "-r", "-z", "--find-renames", "-l1000", "--ignore-submodules")
_HEADING = re.compile(r"(\w+) (\w+)\n")


def between(git: Git, pairs: Sequence[tuple[str, str]]) -> list[list[FileChange]]:
    """For each pair of tree ids, in order. A tree that git cannot read gives no files."""
    found: dict[tuple[str, ...], list[FileChange]] = {pair: [] for pair in pairs}
    asked = "".join(f"{old} {new}\n" for old, new in found if old != new)
    try:
        fields = iter(nul_split(git.run(*_RAW, input=asked.encode())) if asked else ())
    except GitError:  # one damaged tree must not hide all that came after it
        return [between(git, [pair])[0] for pair in pairs] if len(pairs) > 1 else [[]]
    files: list[FileChange] = []
    for field in fields:
        headings, _, about = field.partition(":")
        for heading in _HEADING.findall(headings):
            files = found[heading]
        old_mode, new_mode, old_id, new_id, status = about.split()
        was = next(fields) if status[0] == "R" else ""
        old = "" if status == "A" else f"{old_mode} {old_id}"
        new = "" if status == "D" else f"{new_mode} {new_id}"
        files.append(FileChange(next(fields), old, new, was))
    return [found[pair] for pair in pairs]
