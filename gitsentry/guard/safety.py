"""Safety branches: ordinary branches at commits that are about to be lost."""

import os
import re
import time

from gitsentry.git.repo import Repo
from gitsentry.git.status import operation
from gitsentry.guard.settings import ACTION, BRANCH_LIFETIME
from gitsentry.project import Project

PREFIX = "sentry/risk/"
WORK_PREFIX = "sentry/work/"
MAX_PINS = 20  # for one command
_NO_HOOKS = ("-c", f"core.hooksPath={os.devnull}")
_VERSION = 1


def pin(project: Project, repo: Repo, commits: list[str]) -> list[str]:
    """Name each commit, unless a safety branch is there already. Returns the branches."""
    if len(commits) > 1:
        commits = repo.text("merge-base", "--independent", *commits[:MAX_PINS]).split()
    if not commits:
        return []
    names = []
    with project.state("safety-branches").edit() as state:
        listing = repo.text(
            "for-each-ref", "--format=%(objectname) %(refname:lstrip=2)", f"refs/heads/{PREFIX}"
        )
        existing = dict(line.split(" ", 1) for line in listing.splitlines())
        state["v"] = _VERSION
        for commit in commits:
            name = existing.get(commit) or f"{PREFIX}{_now()}-{commit[:8]}"
            if commit not in existing:
                repo.run(*_NO_HOOKS, "update-ref", f"refs/heads/{name}", commit)
            if repo.common_dir == project.repo.common_dir:
                state.setdefault("pins", {})[name] = {"commit": commit, "time": time.time()}
            names.append(name)
    return names


def switch(project: Project) -> str | None:
    """Move from a protected branch to a new one at the same commit, if the policy says so."""
    if project.settings.get(ACTION) != "switch":
        return None
    from gitsentry.guard.staged import is_protected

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
    """Delete the old safety branches that nobody has built on or checked out."""
    state = project.state("safety-branches")
    oldest = time.time() - project.settings.get(BRANCH_LIFETIME)
    if not any(entry["time"] <= oldest for entry in state.read().get("pins", {}).values()):
        return []
    expired, repo = [], project.repo
    with state.edit() as document:
        for name, entry in list(document["pins"].items()):
            if entry["time"] <= oldest:
                ref = f"refs/heads/{name}"
                found = repo.text("for-each-ref", "--format=%(objectname)%(worktreepath)", ref)
                if found == entry["commit"]:
                    repo.run(*_NO_HOOKS, "update-ref", "-d", ref, entry["commit"])
                    expired.append(name)
                del document["pins"][name]
    return expired


def _now() -> str:
    return time.strftime("%Y%m%d-%H%M%S", time.gmtime())
