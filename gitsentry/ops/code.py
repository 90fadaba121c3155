"""Reading the project's code."""

import os

from gitsentry.base.errors import Refused
from gitsentry.code.view import view
from gitsentry.guard.permissions import check_path
from gitsentry.project import Project


def reachable(project: Project, path: str) -> str:
    """The root-relative name of a path that an agent's tool may read."""
    real = os.path.realpath(os.path.join(project.repo.root, path))
    name = project.repo.relative(real)
    if name is None or ".git" in name.lower().split("/"):
        raise Refused(f"{path} is outside the working tree")
    if refusal := check_path(project, path, "read"):
        raise Refused(refusal)
    return name


def peek(project: Project, path: str, *, start: int = 0, end: int = 0, pattern: str = "") -> str:
    return view(project, reachable(project, path), start=start, end=end, pattern=pattern)
