"""Telling an agent what a save point holds, and the command that brings back just that."""

import os
import shlex
from collections.abc import Sequence

from gitsentry.base.text import some
from gitsentry.guard.effects.effect import Effect
from gitsentry.guard.effects.places import protects
from gitsentry.guard.stakes import Stakes
from gitsentry.project import Project
from gitsentry.savepoints.checkpoint import Saved
from gitsentry.savepoints.coverage import Coverage, folders_above

MAX_COMMAND = 3000  # characters of paths; past that, folders stand for the files in them


def of_files(
    project: Project, saved: Saved, found: Stakes, told: Sequence[Effect], git: str
) -> str:
    """Empty if the effects in `told` hit no file."""
    point, coverage, root = saved.point, saved.coverage, project.repo.root
    names = outermost([name for effect in told for name in found.names[effect]])
    held = [name for name in names if _holds_a_file(coverage, root, name)]
    gaps, folders = [*found.not_held], set(held)
    gaps += (
        f"{name} (it can be rebuilt)"
        for name in sorted(coverage.rebuildable)
        if not folders.isdisjoint(("", *folders_above(name)))
    )
    if not held:
        return f"No save point holds {some(gaps)}." if gaps else ""
    words = [f"Save point {point.id} holds those files{f', except {some(gaps)}' if gaps else ''}."]
    paths = folded(held)
    restore = shlex.join(["sentry", "restore", point.id, "--", *(name or "." for name in paths)])
    if any(effect.hits == "worktree" for effect in told):
        # Detached, since its branch may have moved on or gone by then.
        add = shlex.join(["worktree", "add", "--force", "--detach", root, point.head or "HEAD"])
        was = f", detached from {point.branch}" if point.branch else ""
        there = f"git -C {shlex.quote(root)} {restore}"
        words.append(f"`{git} {add} && {there}` brings the worktree back{was}.")
    elif paths == held:
        words.append(f"`{git} {restore}` brings them back.")
    else:
        words.append(
            f"`{git} {restore}` brings them back, and the rest of those folders with them."
        )
    if any(protects(os.path.join(root, name)) for name in held):
        words.append("If it removes gitsentry's hooks, `git sentry init` puts them back.")
    return " ".join(words)


def _holds_a_file(coverage: Coverage, root: str, name: str) -> bool:
    """`restore` refuses a path that a save point has nothing of, such as an empty folder."""
    path, status = os.path.join(root, name), coverage.status(name)
    if os.path.islink(path) or os.path.isfile(path):
        return status == "held"
    if status == "rebuildable" or not os.path.isdir(path) or not os.access(path, os.R_OK):
        return False
    inner = (f"{name}/{entry}".lstrip("/") for entry in os.listdir(path) if entry != ".git")
    return any(_holds_a_file(coverage, root, each) for each in inner)


def outermost(names: Sequence[str]) -> list[str]:
    """Without those that lie in another. The root is the empty name."""
    every = set(names)
    return [""] if "" in every else sorted(n for n in every if every.isdisjoint(folders_above(n)))


def folded(names: list[str]) -> list[str]:
    """Short enough for a command: the deepest paths give way to their folders first."""
    while sum(len(name) + 1 for name in names) > MAX_COMMAND:
        depth = max(name.count("/") for name in names)
        names = outermost([n.rpartition("/")[0] if n.count("/") == depth else n for n in names])
    return names
