"""Noticing that an uncommitted change has outgrown a small bet."""

import os

from gitsentry.base.text import plural
from gitsentry.guard import uncommitted
from gitsentry.guard.settings import MAX_FILES, MAX_LINES
from gitsentry.guard.staged import GENERATED
from gitsentry.project import Project

DIRECTIVE = "small-bet"
_READ = 1 << 20  # of each new file


def outgrown(project: Project) -> str | None:
    """What to tell the agent, if the uncommitted change is past a limit."""
    repo, (counts, new, _) = project.repo, uncommitted.measure(project)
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


def _lines(path: str) -> int:
    if path.endswith(GENERATED) or not os.path.isfile(path) or not os.access(path, os.R_OK):
        return 0
    with open(path, "rb") as file:
        content = file.read(_READ)
    return 0 if b"\0" in content else content.count(b"\n")
