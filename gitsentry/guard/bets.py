"""Noticing that an uncommitted change has outgrown a small bet."""

import os
from collections.abc import Iterable

from gitsentry.base import disk
from gitsentry.base.text import plural
from gitsentry.git.process import nul_split
from gitsentry.git.repo import Repo
from gitsentry.guard.settings import MAX_FILES, MAX_LINES
from gitsentry.guard.staged import GENERATED, line_counts
from gitsentry.project import Project
from gitsentry.savepoints.workspace import changed_since

DIRECTIVE = "small-bet"
_READ = 1 << 20  # of each new file
_MOST_PATHSPECS = 100  # past this, matching them costs more than walking the tree

_Change = tuple[dict[str, int], list[str]]  # lines by tracked file, and the new files
_last: dict[str, tuple[object, set[str], _Change]] = {}  # by working tree


def outgrown(project: Project) -> str | None:
    """What to tell the agent, if the uncommitted change is past a limit."""
    repo, (counts, new) = project.repo, _uncommitted(project)
    most_files, most_lines = map(project.settings.get, (MAX_FILES, MAX_LINES))
    files = len(counts) + len(new)
    if files > most_files:
        size = f"{plural(files, 'file')} (the limit is {most_files:,})"
    else:
        lines = sum(counts.values()) + sum(_lines(os.path.join(repo.root, name)) for name in new)
        if lines <= most_lines:
            return None
        size = f"{plural(lines, 'line')} (the limit is {most_lines:,})"
    return (
        f"gitsentry: the uncommitted change has grown to {size}. "
        "A smaller change is easier to check: test and commit a finished part before adding more."
    )


def _uncommitted(project: Project) -> _Change:
    """With a watcher, git looks only at what had changed before or has been touched since."""
    repo, touched = project.repo, changed_since(project, DIRECTIVE)
    basis = repo.head(), disk.stamp(repo.index_file), disk.stamp(f"{repo.common_dir}/info/exclude")
    was, paths, change = _last.pop(repo.root, (None, set(), ({}, [])))
    if touched is None or was != basis or len(paths := paths | touched) > _MOST_PATHSPECS:
        paths, change = _look(repo, ())
    elif touched:
        paths, change = _look(repo, paths)
    _last[repo.root] = basis, paths, change
    return change


def _look(repo: Repo, only: Iterable[str]) -> tuple[set[str], _Change]:
    """Also gives every path that is part of the change, with the old names of renamed files."""
    git = repo.using(GIT_LITERAL_PATHSPECS="1")
    listing = git.start("ls-files", "-z", "--others", "--exclude-standard", "--", *only)
    # Before the first commit there is no HEAD, and the index is all that is tracked.
    changed = git.run("diff-index", "--numstat", "-z", "-M", "HEAD", "--", *only, ok=(0, 128))
    new = nul_split(listing.finish())
    paths = {field.split("\t", 2)[-1] for field in nul_split(changed)} - {""}
    return paths.union(new), (line_counts(changed), new)


def _lines(path: str) -> int:
    if path.endswith(GENERATED) or not os.path.isfile(path) or not os.access(path, os.R_OK):
        return 0
    with open(path, "rb") as file:
        content = file.read(_READ)
    return 0 if b"\0" in content else content.count(b"\n")
