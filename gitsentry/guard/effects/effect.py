"""One consequence of a command."""

from collections.abc import Callable
from typing import Literal, NamedTuple

Action = Literal["allow", "save", "ask", "deny"]
ACTIONS: tuple[Action, ...] = ("allow", "save", "ask", "deny")  # mildest first
Hits = tuple[Literal["tracked", "untracked", "ignored", "repositories"], ...]
ROUTINE = 2  # the score of a loss that is not worth a word
STASHES = "stash@{*}"  # among revisions: every stash


class Effect(NamedTuple):
    score: int
    reason: str  # what the command does, such as "deletes src"
    action: Action = "ask"  # "save" when a save point can cover it
    destructive: bool = True
    folder: str = ""  # in the working tree that is affected
    paths: tuple[str, ...] = ()  # absolute, and perhaps globs
    hits: Hits = ()
    revisions: tuple[str, ...] = ()  # commits that may be lost
    staying: tuple[str, ...] = ()  # revisions that take their place
    always: bool = False  # holds at every level, since it concerns the protection itself
    movable: bool = False  # the work could as well be done on a new branch
    possible: bool = False  # it may not happen: what it would hit is saved, without a word


class Site(NamedTuple):
    """What judging needs to know about the place where a command runs."""

    root: str  # of the working tree
    git_dirs: tuple[str, ...]
    alias: Callable[[str, str], str] = lambda folder, name: ""
    destructive: tuple[str, ...] = ()  # the user's own patterns
    harmless: tuple[str, ...] = ()


def loosens(reason: str) -> Effect:
    return Effect(7, reason, "ask", destructive=False, always=True)


def possibly(reason: str, folder: str, paths: tuple[str, ...] = ()) -> Effect:
    """Have the ignored files under `paths`, or in all of `folder`, saved without a word."""
    return Effect(ROUTINE, reason, "save", False, folder, paths, ("ignored",), possible=True)
