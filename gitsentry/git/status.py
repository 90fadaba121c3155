"""What is uncommitted, and where the branch stands."""

import os
from typing import NamedTuple

from gitsentry.base import disk
from gitsentry.git.process import nul_split
from gitsentry.git.repo import Repo

_OPERATIONS = {
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
    "MERGE_HEAD": "merge",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
    "BISECT_LOG": "bisect",
}


class Status(NamedTuple):
    commit: str | None
    branch: str | None
    upstream: str | None
    ahead: int
    behind: int
    operation: str | None  # a merge, rebase or the like that is under way
    staged: list[str]
    modified: list[str]
    untracked: list[str]
    conflicted: list[str]

    @property
    def changed(self) -> list[str]:
        return sorted({*self.staged, *self.modified, *self.untracked, *self.conflicted})


def operation(repo: Repo) -> str | None:
    marks = (m for m in _OPERATIONS if os.path.exists(os.path.join(repo.git_dir, m)))
    return next((_OPERATIONS[mark] for mark in marks), None)


def progress(repo: Repo) -> str:
    """A rebase, `am`, cherry-pick or revert under way, and the commit at which it has stopped."""
    name = operation(repo)
    if name not in ("rebase", "cherry-pick", "revert"):
        return ""
    if os.path.exists(os.path.join(repo.git_dir, "rebase-apply", "applying")):
        return "am"
    stop = os.path.join(repo.git_dir, f"{name.upper().replace('-', '_')}_HEAD")
    return f"{name} {disk.read_bytes(stop).decode(errors='replace')}".strip()


def status(repo: Repo) -> Status:
    output = repo.run("status", "--porcelain=v2", "-z", "--branch", "--no-renames", "-uall")
    header: dict[str, str] = {}
    staged, modified, untracked, conflicted = [], [], [], []
    for entry in nul_split(output):
        if entry[0] == "#":
            _, name, value = entry.split(" ", 2)
            header[name] = value
        elif entry[0] == "?":
            untracked.append(entry[2:])
        elif entry[0] == "u":
            conflicted.append(entry.split(" ", 10)[10])
        elif entry[0] == "1":
            path = entry.split(" ", 8)[8]
            if entry[2] != ".":
                staged.append(path)
            if entry[3] != ".":
                modified.append(path)
    ahead, behind = header.get("branch.ab", "+0 -0").split()
    commit, branch = header["branch.oid"], header["branch.head"]
    return Status(
        None if commit == "(initial)" else commit,
        None if branch == "(detached)" else branch,
        header.get("branch.upstream"),
        int(ahead),
        -int(behind),
        operation(repo),
        staged,
        modified,
        untracked,
        conflicted,
    )
