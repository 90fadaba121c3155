"""What a nested repository loses with its `.git`: branches, tags, stashes and remotes."""

import os
from typing import Any

from gitsentry.base import disk
from gitsentry.git.repo import Repo
from gitsentry.savepoints.history import History

_STASH = "refs/stash"


def fingerprint(repo: Repo) -> list[object]:
    """While this is the same, so are HEAD and what `describe` returns."""
    names = ("packed-refs", "config", f"logs/{_STASH}", "reftable/tables.list")
    paths = [os.path.join(repo.common_dir, name) for name in names]
    paths += [os.path.join(repo.git_dir, name) for name in ("HEAD", "reftable/tables.list")]
    for folder, _, files in os.walk(os.path.join(repo.common_dir, "refs")):
        paths += [os.path.join(folder, name) for name in files]
    return [disk.stamp(path) for path in sorted(paths)]


def describe(repo: Repo) -> dict[str, Any]:
    rows = repo.text("for-each-ref", "--format=%(refname) %(objectname) %(symref)").split("\n")
    fields = (row.split(" ") for row in rows if row)
    refs = {name: oid for name, oid, target in fields if not target}
    state: dict[str, Any] = {"refs": refs}
    if refs.pop(_STASH, None):
        stashes = repo.text("log", "-g", "--no-show-signature", "--format=%H %gs", _STASH, "--")
        state["stashes"] = [row.split(" ", 1) for row in stashes.split("\n") if row]
    if os.path.isfile(pointer := os.path.join(repo.root, ".git")):
        state["gitfile"] = os.fsdecode(disk.read_bytes(pointer))
    remotes = repo.scoped_config(r"^(remote\..*\.(url|pushurl|fetch)|branch\..*\.(remote|merge))$")
    state["remotes"] = [[name, value] for scope, name, value in remotes if scope == "local"]
    return state


def revive(repo: Repo, history: History, saved: dict[str, Any]) -> None:
    """Give a repository that was just made anew what `describe` found in the old one."""
    refs, stashes = saved.get("refs", {}), saved.get("stashes", [])
    history.give_back_boundary()
    history.give_back([*refs.values(), *(oid for oid, _ in stashes)])
    orders = "".join(f"update {name} {oid}\n" for name, oid in refs.items())
    repo.run("update-ref", "--stdin", input=os.fsencode(orders))
    for oid, message in reversed(stashes):
        repo.run("update-ref", "--create-reflog", "-m", message or "stash", _STASH, oid)
    for name, value in saved.get("remotes", ()):
        repo.run("config", "--add", "--", name, value)
