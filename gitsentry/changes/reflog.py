"""How HEAD came to be where it is: which commits were made in this worktree, and when."""

import re
from itertools import pairwise
from typing import NamedTuple

from gitsentry.git.repo import Repo

_MAKES = re.compile(
    r"(commit|cherry-pick|revert|am)\b|[^:]*\((pick|squash|fixup|reword|edit|continue)\):"
    r"|[^:]*: Merge made"
)


class Move(NamedTuple):
    commit: str
    time: int
    action: str

    @property
    def made_here(self) -> bool:
        return bool(_MAKES.match(self.action))


def moves(repo: Repo, most: int = 2000) -> list[Move]:
    """Oldest first."""
    layout = ("--date=unix", "--format=%H %gd %gs", "--no-show-signature")
    listing = repo.text("log", "--walk-reflogs", f"-{most}", *layout, "HEAD", "--", ok=(0, 128))
    rows = re.findall(r"(?m)^(\w+) HEAD@\{(\d+)\} (.*)$", listing)
    return [Move(commit, int(time), action) for commit, time, action in reversed(rows)]


def switches(known: list[Move]) -> list[int]:
    """When HEAD went to another commit by anything but `git commit`, which leaves files alone."""
    return [
        move.time
        for last, move in pairwise(known)
        if move.commit != last.commit and not move.action.startswith("commit")
    ]


def only_committed(repo: Repo, old: str | None) -> bool:
    """Whether HEAD has come from `old` to where it is now by `git commit` alone."""
    for move in reversed(moves(repo, 100)):
        if move.commit == old:
            return True
        if not move.action.startswith("commit"):
            return False
    return old is None
