"""What a change holds: its paths, and on demand their text before and after."""

import os
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gitsentry.base import disk
from gitsentry.git.process import nul_split
from gitsentry.git.repo import Repo

MAX_FILE = 8 << 20


class Changed(NamedTuple):
    path: str
    old: str = ""  # a blob id; empty when there was no regular file
    new: str | None = ""  # the same, or None for the file on disk
    source: str = ""  # the path it was renamed from


def diff(repo: Repo, *revisions: str) -> list[Changed]:
    """`revisions` as `git diff` takes them."""
    options = ("--raw", "-z", "--no-abbrev", "-M", "--no-relative", "--ignore-submodules=dirty")
    fields, changes = iter(nul_split(repo.run("diff", *options, *revisions, "--"))), []
    for header in fields:
        old_mode, new_mode, old, new, status = header[1:].split()
        source = next(fields) if status[0] == "R" else ""
        after = (new if new.strip("0") else None) if new_mode.startswith("100") else ""
        before = old if old_mode.startswith("100") else ""
        changes.append(Changed(next(fields), before, after, source))
    return changes


def uncommitted(repo: Repo, base: str | None) -> list[Changed]:
    """The working tree against a commit, or against nothing."""
    against = base or repo.text("hash-object", "-t", "tree", "--stdin")
    new = nul_split(repo.run("ls-files", "-z", "--others", "--exclude-standard"))
    return diff(repo, against) + [Changed(path, new=None) for path in new]


def staged(repo: Repo) -> list[Changed]:
    """In a merge, what the other side brings is not this commit's doing."""
    changes = diff(repo, "--cached")
    if os.path.exists(os.path.join(repo.git_dir, "MERGE_HEAD")):
        theirs = {change.path: change for change in diff(repo, "--cached", "MERGE_HEAD")}
        return [change for change in changes if change.path in theirs]
    return changes


def paths_of(changes: Sequence[Changed]) -> list[str]:
    return [path for change in changes for path in (change.path, change.source) if path]


def texts(repo: Repo, changes: Sequence[Changed]) -> Iterator[tuple[str, bytes, bytes | None]]:
    """Path, old text and new text, which is None when it is too large to read."""
    ids = "".join(f"{id}\n" for change in changes for id in (change.old, change.new) if id)
    listing = repo.text("cat-file", "--batch-check", input=ids.encode()) if ids else ""
    sizes = {f[0]: int(f[2]) for f in map(str.split, listing.splitlines()) if len(f) == 3}
    small = {id for id, size in sizes.items() if size <= MAX_FILE}
    blobs = repo.objects([id for c in changes for id in (c.old, c.new) if id and id in small])
    for path, old, new, _ in changes:
        before = next(blobs) if old in small else b""
        if new is None:
            yield path, before, on_disk(os.path.join(repo.root, path))
        else:
            yield path, before, next(blobs) if new in small else None if new else b""


def on_disk(path: str) -> bytes | None:
    if os.path.islink(path) or not os.path.isfile(path):
        return b""
    return disk.read_bytes(path) if os.path.getsize(path) <= MAX_FILE else None
