"""Which paths belong in a save point, and which of them may have changed since the last one.

Every file's status is compared with a private index. `git status` would not report a `chmod 600`,
and it trusts `assume-unchanged`, `core.fileMode` and file-system monitors, so neither git's
untracked cache nor `core.fsmonitor` is used.
"""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from typing import Any, NamedTuple

from gitsentry.base import disk
from gitsentry.base.errors import SentryError
from gitsentry.base.paths import under
from gitsentry.git.process import Git, Running, nul_split
from gitsentry.git.repo import Head, Repo, ignored_by
from gitsentry.savepoints.coverage import UNREADABLE
from gitsentry.savepoints.ignored import Allowance, Ignored, folders_of
from gitsentry.savepoints.staged import real_index

_MOST_PATHSPECS = 100  # past this, matching them costs more than walking the tree
_MOST_IGNORED_REPOSITORIES = 30


class Survey(NamedTuple):
    suspects: set[str]
    unwanted: set[str]  # in the private index, but no longer to be held
    head: Head
    nested: dict[str, Repo]
    left_out: dict[str, str]  # path -> why
    ignored: set[str]  # files, left-out paths and repositories
    rebuildable: set[str]
    worktrees: set[str]


def survey(
    repo: Repo, mirror: Git, exclude_files: list[str], notes: dict[str, Any], allowance: Allowance
) -> Survey:
    """`mirror` runs git on the private index. `notes` carries what the last survey learned."""
    rules = [f"--exclude-from={path}" for path in exclude_files if os.path.isfile(path)]
    rules.append("--exclude-per-directory=.gitignore")
    # Not `git status`: it hides a change of permissions, and cannot be split over two processes.
    changed = mirror.start("diff-files", "--name-only", "-z")
    others = mirror.start("ls-files", "-oz", "--directory")
    head = repo.head()
    index = disk.stamp(repo.index_file)
    listing = list_forced(repo) if index != notes.get("index") else None
    entries = nul_split(others.finish())
    stale = set(nul_split(changed.finish()))
    entries += [f"{path}/" for path in stale if _is_folder(repo, path)]  # these were files
    new = _not_ignored(mirror, entries, rules)
    unreadable = re.findall(r"could not open directory '(.*)/':", os.fsdecode(others.stderr))

    stamps = [disk.stamp(path) for path in exclude_files]
    rules_changed = stamps != notes.get("rules") or any(
        path.endswith(".gitignore") for path in (*stale, *new, *entries)
    )
    if rules_changed and not listing:
        listing = list_forced(repo)
    was_forced = notes.get("forced", [])
    forced = nul_split(listing.finish()) if listing else was_forced

    known = notes.get("nested", [])
    if rules_changed:
        known = [*known, *(p for p in notes.get("hidden", ()) if not p.startswith(_inside(known)))]
        known = list(set(known) - ignored_by(repo, _real_folders(repo, known), "--no-index"))
    roots = [path[:-1] for path in new if path.endswith("/")] + forced + known
    # Git does not list a folder that became a repository after its files were saved.
    roots += folders_of([*new, *stale.difference(notes.get("ignored", ()))])
    nested, members, foreign = _nested(repo, roots, unreadable)
    inside = _inside([*nested, *foreign])
    wanted = {path for path in new if not path.startswith(inside)}

    # These are hidden from `new`, so they are tracked by name: new ones, and absent ones.
    named, present = members.union(forced), set(notes.get("present", ()))
    suspects = wanted | stale | (named - present) | named.intersection(new)
    absent = {path for path in suspects & named if not _is_file(repo, path)}
    suspects -= absent - present - stale

    ignored = Ignored(repo, notes, allowance)
    held = ignored.before.keys() | {path for path in present if path.startswith(inside)}
    if notes.get("rules") and (
        rules_changed or forced != was_forced or list(nested) != notes["nested"]
    ):
        held = {path for path in held if path.startswith(inside)}
        held.update(nul_split(mirror.run("ls-files", "-ciz", *rules)))
    held -= named
    ignored.keep(held, stale)
    ignored.find(entries, wanted | named, foreign)
    ignored.choose()
    if (
        ignored.sizes.keys() - ignored.before.keys()
    ):  # the walk may have met files younger than `new`
        for path in _not_ignored(mirror, entries, rules):
            if not path.startswith(inside) and ignored.sizes.pop(path, None) is not None:
                suspects.add(path)
    hidden = _ignored_repositories(repo, ignored, {*nested, *foreign})

    notes.update(index=index, rules=stamps, forced=forced, nested=list(nested))
    notes.update(hidden=list(hidden), present=sorted(named - absent))
    return Survey(
        suspects | (ignored.fresh.keys() & ignored.sizes.keys()),
        held - ignored.sizes.keys(),
        head,
        dict(sorted((nested | hidden).items())),
        ignored.left_out | {f"{path}/": UNREADABLE for path in unreadable},
        {*ignored.sizes, *ignored.left_out, *_inside(hidden)},
        ignored.rebuildable,
        ignored.worktrees.union(foreign).difference(unreadable),
    )


def _not_ignored(mirror: Git, entries: list[str], rules: list[str]) -> list[str]:
    """The files among and under `entries` that no rule ignores; a repository ends in `/`."""
    if not entries:
        return []
    only = [entry.rstrip("/") for entry in entries] if len(entries) <= _MOST_PATHSPECS else []
    return nul_split(mirror.run("--literal-pathspecs", "ls-files", "-oz", *rules, "--", *only))


def _inside(folders: Iterable[str]) -> tuple[str, ...]:
    return tuple(f"{folder}/" for folder in folders)


def _is_folder(repo: Repo, path: str) -> bool:
    return os.path.isdir(under(repo.root, path)) and not _is_file(repo, path)


def _real_folders(repo: Repo, paths: list[str]) -> list[str]:
    """Git refuses to say whether a path beyond a link is ignored."""
    fulls = {path: os.path.normpath(os.path.join(repo.root, path)) for path in paths}
    return [path for path, full in fulls.items() if os.path.realpath(full) == full]


def _ignored_repositories(repo: Repo, ignored: Ignored, others: set[str]) -> dict[str, Repo]:
    """Those that cannot be held are added to what `ignored` leaves out."""
    found: dict[str, Repo] = {}
    for path in sorted(ignored.repositories - others, key=lambda path: (path.count("/"), path)):
        folder = os.path.normpath(os.path.join(repo.root, path))
        if len(found) >= _MOST_IGNORED_REPOSITORIES:
            ignored.left_out[f"{path}/.git"] = "too many repositories in ignored folders"
            continue
        with suppress(SentryError):
            if (inner := Repo.discover(folder)).root == folder:
                found[path] = inner
        if path not in found:
            ignored.left_out[f"{path}/.git"] = UNREADABLE
    return found


def list_forced(repo: Repo) -> Running:
    """Files that are tracked although a rule ignores them."""
    return real_index(repo).start("ls-files", "-ciz", "--exclude-standard")


def _is_file(repo: Repo, path: str) -> bool:
    full = under(repo.root, path)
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
