"""Telling a linked worktree from an earlier one of the same name."""

import os
import re
from typing import NamedTuple

from gitsentry.base import disk
from gitsentry.base.state import State, file_name
from gitsentry.project import Project


class Identity(NamedTuple):
    key: str  # the folder of its save points' refs
    since: int = 0  # save points of a lower order there are an earlier worktree's


def identity(project: Project) -> Identity:
    """Noted in git's own folder for the worktree, which git deletes along with it."""
    if not project.repo.worktree:
        return Identity("main")
    note = State(os.path.join(project.repo.git_dir, "sentry-worktree.json"))
    if (known := note.read()).keys() == set(Identity._fields):
        return Identity(**known)
    found = _first_seen(project)
    note.write(found._asdict(), durable=True)
    return found


def marker(project: Project) -> State:
    """This worktree's newest save point, when it was last looked at, and who is at work in it."""
    return State(os.path.join(project.home, "worktrees", identity(project).key, "latest.json"))


def _first_seen(project: Project) -> Identity:
    key, added = f"linked-{file_name(project.repo.worktree)}", _added(project.repo.git_dir)
    newest = ("--sort=-refname", "--count=1", "--format=%(refname:lstrip=3) %(contents:body)")
    store = project.store
    last = store.git.text("for-each-ref", *newest, f"refs/savepoints/{key}") if store.exists else ""
    if not last:
        return Identity(key)
    # Format 1 left no note, so its save points are this worktree's if they are younger than it.
    if '{"v": 1,' in last and int(last.partition("-")[0]) >= added:
        return Identity(key, added)
    return Identity(f"{key}.{added}")


def _added(git_dir: str) -> int:
    """When the worktree was added, in milliseconds. Copying a repository may reset file times."""
    written = os.stat(os.path.join(git_dir, "commondir")).st_mtime_ns // 10**6
    first = re.match(rb".*?> (\d+) ", disk.read_bytes(os.path.join(git_dir, "logs", "HEAD")))
    logged = int(first[1]) * 1000 if first else written
    return logged if written - logged > 2000 else written
