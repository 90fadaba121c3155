"""The file versions that the index and commits add, read as stored.

Only plumbing with raw output is used, so no attribute, filter, text conversion or diff setting
has a say in what is read.
"""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from types import TracebackType
from typing import NamedTuple

from gitsentry.base.errors import SentryError
from gitsentry.git.process import GitError, nul_split
from gitsentry.git.repo import Repo

_RAW = ("--raw", "-z", "--no-abbrev", "--no-renames", "--no-ext-diff", "--no-relative")
LARGEST_POINTER = 1024
_SUBMODULE = "160000"
_EMPTY_TREE = {
    "sha1": "4b825dc642cb6eb9a060e54bf8d69288fbee4904",
    "sha256": "6ef19b41225c5369f1c104d45d8d85efa9b057b53b14b4b9b939dd74decc5321",
}


class Change(NamedTuple):
    path: str
    blob: str | None  # None when the file is deleted
    earlier: tuple[str, ...]  # its versions in the parents


class Commit(NamedTuple):
    id: str
    changes: list[Change]


def staged_changes(repo: Repo) -> list[Change]:
    def against(base: str) -> list[Change]:
        fields = nul_split(repo.run("diff-index", "--cached", *_RAW, base, "--"))
        return [_change(*entry) for entry in zip(fields[::2], fields[1::2], strict=True)]

    try:
        return against("HEAD")
    except GitError:
        if repo.resolve("HEAD"):
            raise
        return against(_EMPTY_TREE[repo.object_format])


def commits(repo: Repo, revisions: Sequence[str]) -> Iterator[Commit]:
    """What each commit changes, oldest first. A merge has only what is in none of its parents."""
    ids = repo.text("rev-list", "--topo-order", "--reverse", *revisions, "--").split()
    for start in range(0, len(ids), 500):
        batch = "".join(f"{id}\n" for id in ids[start : start + 500]).encode()
        options = ("--stdin", "-r", "-c", "--root", "--always", "--format=%H", "--no-color")
        fields = iter(nul_split(repo.run("diff-tree", *options, *_RAW, input=batch)))
        listed: list[Commit] = []
        for field in fields:
            if (field := field.lstrip("\n")).startswith(":"):
                listed[-1].changes.append(_change(field, next(fields)))
            elif field:
                listed.append(Commit(field.split()[0], []))
        yield from listed


def _change(header: str, path: str) -> Change:
    sides = len(header) - len(header.lstrip(":")) + 1
    fields = header.lstrip(":").split()
    blobs = [
        id if id.strip("0") and mode != _SUBMODULE else None
        for mode, id in zip(fields[:sides], fields[sides : 2 * sides], strict=True)
    ]
    return Change(path, blobs[-1], tuple(filter(None, blobs[:-1])))


def published_bases(repo: Repo, heads: Sequence[str]) -> list[str]:
    """The newest commits behind `heads` that a remote already has."""
    bases = []
    for head in heads:
        lines = repo.text("rev-list", "--boundary", head, "--not", "--remotes", "--").split()
        bases += [line[1:] for line in lines if line.startswith("-")] if lines else [head]
    return bases


def merge_heads(repo: Repo) -> list[str]:
    """What is being merged. In pre-merge-commit, git says so only in the environment."""
    heads = [name.removeprefix("GITHEAD_") for name in os.environ if name.startswith("GITHEAD_")]
    with suppress(FileNotFoundError), open(os.path.join(repo.git_dir, "MERGE_HEAD")) as file:
        heads += file.read().split()
    return [head for head in heads if head.isalnum()]


def lfs_file(repo: Repo, blob: bytes) -> str | None:
    """Where the content of a Git LFS pointer is, if this clone has it."""
    id = blob.partition(b"\noid sha256:")[2][:64].decode(errors="replace")
    if not blob.startswith(b"version https://git-lfs") or not id.isalnum():
        return None
    storage = repo.text("config", "lfs.storage", ok=(0, 1)) or "lfs"
    path = os.path.join(repo.common_dir, storage, "objects", id[:2], id[2:4], id)
    return path if os.path.isfile(path) else None


class Objects:
    """Reads one object after another through one git process, never a whole one at once."""

    def __init__(self, repo: Repo) -> None:
        self._running = repo.start("cat-file", "--batch")
        process = self._running.process
        assert process.stdin and process.stdout
        self._requests, self._replies = process.stdin, process.stdout
        self._left = -1  # of the open object, without the line end that follows it

    def open(self, id: str) -> str:
        """Returns the object's type; `read` then gives its content."""
        while self._left > 0:
            self.read(1 << 20)
        if self._left == 0:
            self._replies.read(1)
        self._left = -1
        with suppress(BrokenPipeError):
            self._requests.write(f"{id}\n".encode())
            self._requests.flush()
        header = self._replies.readline().split()
        if len(header) != 3:
            raise _unreadable(id)
        self._id, self.size = id, int(header[2])
        self._left = self.size
        return header[1].decode()

    def read(self, size: int) -> bytes:
        wanted = min(size, self._left)
        data = self._replies.read(wanted)
        if len(data) != wanted:
            raise _unreadable(self._id)
        self._left -= wanted
        return data

    def __enter__(self) -> "Objects":
        return self

    def __exit__(self, kind: object, error: object, traceback: TracebackType | None) -> None:
        self._running.process.kill()
        with suppress(BrokenPipeError), self._running.process:
            pass


def _unreadable(id: str) -> SentryError:
    return SentryError(
        f"git cannot read the object {id}", "Run `git fsck`, or in a partial clone fetch it."
    )
