"""Which paths belong in a save point, and which of them may have changed since the last one."""

import os
import re
from typing import Any, NamedTuple

from gitsentry import disk
from gitsentry.errors import SentryError
from gitsentry.git.process import Git, Running, nul_split
from gitsentry.git.repo import Head, Repo
from gitsentry.savepoints.staged import real_index


class Survey(NamedTuple):
    suspects: set[str]
    unwanted: set[str]  # in the private index, but now ignored
    head: Head
    nested: dict[str, Repo]
    unreadable: list[str]  # folders


def survey(repo: Repo, mirror: Git, exclude_files: list[str], notes: dict[str, Any]) -> Survey:
    """`mirror` runs git on the private index. `notes` carries what the last survey learned."""
    rules = [f"--exclude-from={path}" for path in exclude_files if os.path.isfile(path)]
    rules.append("--exclude-per-directory=.gitignore")
    # Not `git status`: it hides a change of permissions, and cannot be split over two processes.
    changed = mirror.start("diff-files", "--name-only", "-z")
    others = mirror.start("ls-files", "-oz", *rules)
    head = repo.head()
    index = disk.stamp(repo.index_file)
    listing = _list_forced(repo) if index != notes.get("index") else None
    new = nul_split(others.finish())
    stale = set(nul_split(changed.finish()))
    suspects = stale.union(new)
    unreadable = re.findall(r"could not open directory '(.*)/':", os.fsdecode(others.stderr))

    stamps = [disk.stamp(path) for path in exclude_files]
    rules_changed = stamps != notes.get("rules") or any(p.endswith(".gitignore") for p in suspects)
    if rules_changed and not listing:
        listing = _list_forced(repo)
    was_forced = notes.get("forced", [])
    forced = nul_split(listing.finish()) if listing else was_forced

    roots = [p[:-1] for p in new if p.endswith("/")] + forced + notes.get("nested", [])
    nested, members, foreign = _nested(repo, roots, unreadable)
    inside = tuple(f"{path}/" for path in (*nested, *foreign))
    suspects = {path for path in suspects if not path.startswith(inside) or path in members}
    suspects |= stale

    # These are hidden from `others`, so they are tracked by name: new ones, and absent ones.
    named, present = members.union(forced), set(notes.get("present", ()))
    suspects |= named - present
    unwanted = {path for path in present - named if path.startswith(inside)}
    if notes.get("rules") and (
        rules_changed or forced != was_forced or list(nested) != notes["nested"]
    ):
        ignored = nul_split(mirror.run("ls-files", "-ciz", *rules))
        unwanted |= set(ignored) - named
    absent = {path for path in suspects & named if not _is_file(repo, path)}
    suspects -= absent - present - stale
    notes.update(index=index, rules=stamps, forced=forced, nested=list(nested))
    notes.update(present=sorted(named - absent))
    return Survey(suspects, unwanted, head, nested, unreadable)


def _list_forced(repo: Repo) -> Running:
    """Files that are tracked although a rule ignores them."""
    return real_index(repo).start("ls-files", "-ciz", "--exclude-standard")


def _is_file(repo: Repo, path: str) -> bool:
    full = os.path.join(repo.root, path)
    return os.path.islink(full) or os.path.isfile(full)


def _nested(
    repo: Repo, candidates: list[str], unreadable: list[str]
) -> tuple[dict[str, Repo], set[str], list[str]]:
    """Submodules and nested repositories, their files by their own rules, and those to avoid."""
    nested: dict[str, Repo] = {}
    members: set[str] = set()
    foreign: list[str] = []
    queue = sorted(set(candidates))
    for path in queue:
        folder = os.path.join(repo.root, path)
        if path in nested or not os.path.exists(os.path.join(folder, ".git")):
            continue
        try:
            inner = Repo.discover(folder)
            if inner.root != os.path.normpath(folder):  # a link, or a `.git` that is no repository
                continue
            if inner.common_dir == repo.common_dir:  # another worktree has its own save points
                foreign.append(path)
                continue
            listed = nul_split(inner.run("ls-files", "-coz", "--exclude-standard"))
            links = disk.read_bytes(os.path.join(folder, ".gitmodules"))
        except SentryError:
            unreadable.append(path)
            foreign.append(path)
            continue
        nested[path] = inner
        members.update(f"{path}/{name}" for name in listed if not name.endswith("/"))
        queue += [f"{path}/{name.rstrip('/')}" for name in listed if links or name.endswith("/")]
    return dict(sorted(nested.items())), members, foreign
