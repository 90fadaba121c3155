"""One consequence of a command."""

from collections.abc import Callable
from typing import Literal, NamedTuple

from gitsentry.shell.call import Call

Action = Literal["allow", "save", "ask", "deny"]
ACTIONS: tuple[Action, ...] = ("allow", "save", "ask", "deny")  # mildest first
Hits = Literal[
    "",
    "everything",  # in `paths`
    "files",  # those of `paths` that are no folders
    "copies",  # what is in `paths` under a name that the folder `source` has too
    "worktree",  # the linked one in `folder`; with `arguments`, if `git clean` in `source` takes it
    # In these, `arguments` are git's, and `source` is a revision, or empty for the index.
    "tracked",
    "uncommitted",  # what differs from `source`
    "ignored",  # ignored files at the paths that `source` tracks
    "untracked",  # what `git clean` removes
    "index",  # no file, but what was added becomes untracked
]
ROUTINE = 2  # the score of a loss that is not worth a word
STASHES = "stash@{*}"  # among revisions: every stash


class Effect(NamedTuple):
    score: int
    reason: str  # what the command does, such as "deletes src"
    action: Action = "ask"  # "save" when a save point can cover it
    destructive: bool = True
    folder: str = ""  # in the working tree that is affected
    paths: tuple[str, ...] = ()  # absolute, and perhaps globs
    hits: Hits = ""
    source: str = ""
    arguments: tuple[str, ...] = ()
    revisions: tuple[str, ...] = ()  # commits that may be lost
    staying: tuple[str, ...] = ()  # revisions that take their place
    always: bool = False  # holds at every level, since it concerns the protection itself
    movable: bool = False  # the work could as well be done on a new branch
    possible: bool = False  # it may not happen, so it counts only if it would lose something


class Site(NamedTuple):
    """What judging needs to know about the place where a command runs."""

    root: str  # of the working tree
    git_dirs: tuple[str, ...]
    alias: Callable[[str, str], str] = lambda folder, name: ""
    destructive: tuple[str, ...] = ()  # the user's own patterns
    harmless: tuple[str, ...] = ()
    worktrees: tuple[str, ...] = ()  # the roots of the linked ones
    made_path: Callable[[str], bool] = lambda pattern: False  # by this session, as is all in it
    made_thing: Callable[[str], bool] = lambda name: False  # see `things`
    own_tips: Callable[[Call], tuple[str, ...] | None] = lambda push: None  # see `lease`


def loosens(reason: str) -> Effect:
    return Effect(7, reason, "ask", destructive=False, always=True)


def routine(reason: str, folder: str, hits: Hits, paths: tuple[str, ...] = ()) -> Effect:
    """Not worth a word, unless it hits something that a save point does not hold."""
    return Effect(ROUTINE, reason, "save", False, folder, paths, hits)


def removes_worktree(root: str, *, forced: bool = True) -> Effect:
    """Unless `forced`, git removes only a clean one, though with its ignored files."""
    reason = f"deletes the worktree {root}"
    return Effect(7 if forced else ROUTINE, reason, "save", forced, root, (root,), "worktree")
