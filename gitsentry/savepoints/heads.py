"""Where HEAD was at a save point, compared with now. Each state is one of `staged.describe`."""

import shlex
from typing import Any

from gitsentry.git.process import GitError
from gitsentry.git.repo import Repo
from gitsentry.savepoints.history import History

State = dict[str, Any]


def ended_operation(saved: State, present: State) -> str:
    """The rebase or the like that `saved` was in the middle of, unless git still stands there."""
    operation: str = saved.get("operation", "")
    return operation.partition(" ")[0] if operation != present.get("operation", "") else ""


def is_conflicted(state: State) -> bool:
    entries = (entry for found in state["staged"].values() for entry in found)
    return any(entry.endswith((" 1", " 2", " 3")) for entry in entries)


def lost_commits(history: History, before: State, after: State) -> bool:
    """Whether the branch was moved to where it no longer holds the commit that it had."""
    old, new = before["commit"], after["commit"]
    if not (old and new and before["branch"]) or old == new or before["branch"] != after["branch"]:
        return False
    try:
        return bool(history.reading().run("rev-list", "-1", old, f"^{new}"))
    except GitError:  # the commit is in neither repository, so there is no way back to offer
        return False


def move_back(repo: Repo, prefix: str, saved: State, present: State) -> str:
    """The command that puts HEAD back without touching the files or the index."""
    commit, branch = saved["commit"], saved["branch"]
    if not commit or ended_operation(saved, present):
        return ""
    git = shlex.join(["git", "-C", repo.root]) if prefix else "git"
    begun = ended_operation(present, saved)
    commands = [f"{git} {begun} --quit"] if begun else []
    moved = (commit, branch) != (present["commit"], present["branch"])
    if moved and not branch:
        commands.append(f"{git} update-ref --no-deref HEAD {commit[:12]}")
    elif moved:
        ref = f"refs/heads/{branch}"
        if branch != present["branch"]:
            commands.append(f"{git} symbolic-ref HEAD {shlex.quote(ref)}")
        if repo.resolve(ref) != commit:
            # `reset --soft` refuses an index with conflicts.
            move = "update-ref HEAD" if is_conflicted(saved) else "reset --soft"
            commands.append(f"{git} {move} {commit[:12]}")
    return " && ".join(commands)
