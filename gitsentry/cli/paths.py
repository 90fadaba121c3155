"""Paths as they are typed."""

import os
from collections.abc import Iterable

from gitsentry.base.errors import SentryError
from gitsentry.project import Project


def from_root(project: Project, paths: Iterable[str], *, outside: bool = False) -> list[str]:
    """Paths as typed in the current folder, made relative to the repository's root."""
    found = []
    for path in paths:
        if (inside := project.repo.relative(os.path.abspath(path))) is None:
            if not outside:
                raise SentryError(f"{path} is outside the repository")
            inside = os.path.relpath(os.path.realpath(path), project.repo.root).replace(os.sep, "/")
        found.append(inside)
    return found
