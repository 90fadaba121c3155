"""Telling a clone of the project that a brain belongs to from another project."""

import os
from typing import Any

from gitsentry.project import Project
from gitsentry.sync.address import origin
from gitsentry.sync.refusals import OtherProject

MAX_ROOTS = 4


def describe(project: Project) -> dict[str, Any]:
    if project.is_global:
        return {"global": True}
    name = os.path.basename(project.repo.root)
    return {"name": name, "origin": origin(project), "roots": roots(project)}


def roots(project: Project) -> list[str]:
    """The project's first commits; none if it has no commit or a shallow history."""
    if project.is_global or os.path.exists(os.path.join(project.repo.common_dir, "shallow")):
        return []
    found = project.repo.text("rev-list", "--max-parents=0", "--ignore-missing", "HEAD", "--")
    return sorted(found.split()[-MAX_ROOTS:])


def require_same(
    project: Project, theirs: dict[str, Any], their_roots: list[str], *, had_another: bool
) -> None:
    """`had_another`: this project has synced with a brain of a different id."""
    if project.is_global != bool(theirs.get("global")):
        raise OtherProject(
            "it is a repository's, not the user-wide one"
            if project.is_global
            else "it is the user-wide one, which takes --global"
        )
    if project.is_global or any(project.repo.resolve(f"{r}^{{commit}}") for r in their_roots):
        return
    here, there = origin(project), theirs.get("origin", "")
    if here and here == there:
        return
    renamed = here and there and here.rpartition("/")[2] != there.rpartition("/")[2]
    if renamed or had_another or (their_roots and roots(project)):
        raise OtherProject(
            f"it belongs to {there or theirs.get('name')}, whose history this repository lacks",
            "Give each project its own URL. If they are one project, pass --same-project.",
        )
