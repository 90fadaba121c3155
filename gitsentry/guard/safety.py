"""Safety branches: refs at commits that are about to be lost.

They are outside `refs/heads/`, so `git push --all` does not publish what was discarded. Git still
finds `sentry/risk/…` by that name.
"""

import os
import re
import time
from collections.abc import Sequence

from gitsentry.base import disk
from gitsentry.git.repo import Repo
from gitsentry.git.status import operation
from gitsentry.guard.settings import ACTION, BRANCH_LIFETIME
from gitsentry.guard.staged import is_protected
from gitsentry.project import Project

PREFIX = "sentry/risk/"
REFS = f"refs/{PREFIX}"
OLD_REFS = f"refs/heads/{PREFIX}"  # where 0.1 put them
WORK_PREFIX = "sentry/work/"
MAX_PINS = 20  # for one command
_NO_HOOKS = ("-c", f"core.hooksPath={os.devnull}")
_VERSION = 1


def pinned(repo: Repo) -> dict[str, str]:
    """Each safety branch's commit, by name, oldest first."""
    listing = repo.text("for-each-ref", "--format=%(refname:lstrip=1) %(objectname)", REFS)
    return dict(line.split(" ") for line in listing.splitlines())


def pin(project: Project, repo: Repo, commits: list[str]) -> list[str]:
    """Name each commit, unless a safety branch is there already. Returns the branches."""
    if len(commits) > 1:
        commits = repo.text("merge-base", "--independent", *commits[:MAX_PINS]).split()
    if not commits:
        return []
    names = []
    with project.state("safety-branches").edit() as state:
        migrate(repo)
        existing = {commit: name for name, commit in pinned(repo).items()}
        state["v"] = _VERSION
        for commit in commits:
            name = existing.get(commit) or f"{PREFIX}{_now()}-{commit[:8]}"
            if commit not in existing:
                repo.run(*_NO_HOOKS, "update-ref", f"refs/{name}", commit)
            if repo.common_dir == project.repo.common_dir:
                state.setdefault("pins", {})[name] = {"commit": commit, "time": time.time()}
            names.append(name)
    return names


def stranded(repo: Repo, tips: list[str], moving: Sequence[str], staying: list[str]) -> list[str]:
    """The tips that no branch, tag or commit in `staying` holds once the `moving` refs are gone."""
    if not tips:
        return []
    others = []
    for kind, option in (("heads", "--branches"), ("tags", "--tags"), ("remotes", "--remotes")):
        folder = f"refs/{kind}/"
        gone = [ref.removeprefix(folder) for ref in moving if ref.startswith(folder)]
        # origin/HEAD only repeats one of the others.
        others += [*(f"--exclude={name}" for name in (*gone, "*/HEAD", f"{PREFIX}*")), option]
    alone = set(repo.text("rev-list", *tips, "--not", *others, *staying, "--").split())
    return [tip for tip in tips if tip in alone]


def migrate(repo: Repo) -> None:
    """Move safety branches out of `refs/heads/`. One that is in use stays until it is left."""
    layout = "--format=%(refname) %(objectname) %(if)%(worktreepath)%(then)used%(end)"
    listing = repo.text("for-each-ref", layout, OLD_REFS).splitlines()
    for ref, commit, *used in map(str.split, listing):
        if used or ref in _being_rebased(repo):
            continue
        new = REFS + ref.removeprefix(OLD_REFS)
        if repo.resolve(new) not in (None, commit):
            new += f"-{commit[:8]}"
        orders = os.fsencode(f"update {new} {commit}\ndelete {ref} {commit}\n")
        # If git refuses, another process is moving it, or the next call will.
        repo.run(*_NO_HOOKS, "update-ref", "--stdin", input=orders, ok=(0, 128))


def _being_rebased(repo: Repo) -> list[str]:
    from glob import escape, glob

    places = (
        f"{escape(repo.common_dir)}/{tree}rebase-*/head-name" for tree in ("", "worktrees/*/")
    )
    return [os.fsdecode(disk.read_bytes(file)).strip() for place in places for file in glob(place)]


def switch(project: Project) -> str | None:
    """Move from a protected branch to a new one at the same commit, if the policy says so."""
    if project.settings.get(ACTION) != "switch":
        return None
    repo = project.repo
    commit, branch = repo.head()
    if not commit or not branch or not is_protected(project, branch) or operation(repo) == "rebase":
        return None
    name = f"{WORK_PREFIX}{re.sub(r'[^A-Za-z0-9]+', '-', branch)}-{_now()}-{os.urandom(2).hex()}"
    repo.run(*_NO_HOOKS, "update-ref", f"refs/heads/{name}", commit, "")
    note = f"checkout: moving from {branch} to {name}"  # so that `git switch -` goes back
    repo.run(*_NO_HOOKS, "symbolic-ref", "-m", note, "HEAD", f"refs/heads/{name}")
    return f"The work has moved to the new branch {name}; {branch} stays as it was."


def expire(project: Project) -> list[str]:
    """Delete the old safety branches that nobody has moved or has checked out."""
    state = project.state("safety-branches")
    oldest = time.time() - project.settings.get(BRANCH_LIFETIME)
    if not any(entry["time"] <= oldest for entry in state.read().get("pins", {}).values()):
        return []
    expired, repo = [], project.repo
    commits = pinned(repo)
    checked_out = repo.text("worktree", "list", "--porcelain").splitlines()
    with state.edit() as document:
        for name, entry in list(document["pins"].items()):
            commit = entry["commit"]
            if entry["time"] <= oldest and f"HEAD {commit}" not in checked_out:
                if commits.get(name) == commit:
                    repo.run(*_NO_HOOKS, "update-ref", "-d", f"refs/{name}", commit)
                    expired.append(name)
                del document["pins"][name]
    return expired


def _now() -> str:
    return time.strftime("%Y%m%d-%H%M%S", time.gmtime())
