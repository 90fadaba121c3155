"""The working tree as blob ids, uncommitted edits included."""

import hashlib
import os
import stat
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gitsentry.base import disk
from gitsentry.base.errors import SentryError
from gitsentry.code.languages import language_of
from gitsentry.code.skipping import MAX_BYTES, skipped_by_path
from gitsentry.git.process import Git, nul_join, nul_split
from gitsentry.git.repo import Repo
from gitsentry.git.status import status

MAX_FILES = 200_000
_ATTRIBUTES = {"linguist-generated": "generated", "linguist-vendored": "vendored"}


class TooManyFiles(SentryError):
    pass


class File(NamedTuple):
    path: str
    key: str  # the blob id, and the language that it is read as
    edited: bool  # its content is in the working tree only

    @property
    def blob(self) -> str:
        return self.key.partition(" ")[0]

    @property
    def language(self) -> str:
        return self.key.partition(" ")[2]


class Listing(NamedTuple):
    commit: str | None
    files: list[File]
    skipped: dict[str, str]  # path -> reason


class Lister:
    """Lists one working tree again and again, redoing only what changed."""

    def __init__(self) -> None:
        self._stamp: list[int] | None = None
        self._staged: dict[str, File] = {}
        self._skipped: dict[str, str] = {}
        self._hashed: dict[str, tuple[list[int], File | str]] = {}

    def staged(self, repo: Repo) -> Listing:
        """As git's index has it, which takes no look at the files."""
        self._read_index(repo)
        return Listing(repo.resolve("HEAD"), list(self._staged.values()), self._skipped)

    def working(self, repo: Repo) -> Listing:
        state = status(repo)
        self._read_index(repo)
        files, skipped = dict(self._staged), dict(self._skipped)
        if len(files) + sum(not skipped_by_path(path) for path in state.untracked) > MAX_FILES:
            raise TooManyFiles(
                f"the code map takes at most {MAX_FILES:,} files",
                "Ignore what is not source, or use a sparse checkout.",
            )
        known, self._hashed = self._hashed, {}
        for path in (*state.modified, *state.conflicted, *state.untracked):
            if path in skipped:
                continue
            if reason := skipped_by_path(path):
                skipped[path] = reason
                continue
            stamp = disk.stamp(os.path.join(repo.root, path))
            same = path in known and known[path][0] == stamp
            found = known[path][1] if same else _hash(repo, path)
            self._hashed[path] = stamp, found
            if isinstance(found, File):
                files[path] = found
            else:
                files.pop(path, None)
                skipped |= {path: found} if found else {}
        return Listing(state.commit, list(files.values()), skipped)

    def _read_index(self, repo: Repo) -> None:
        if (stamp := disk.stamp(repo.index_file)) == self._stamp:
            return
        blobs = {}
        for entry in nul_split(repo.run("ls-files", "-zst")):
            header, _, path = entry.partition("\t")
            tag, mode, blob, _ = header.split()
            if mode.startswith("100") and tag != "S":  # a plain file, and checked out
                blobs[path] = blob
        marked = _marked(repo, list(blobs))
        reasons = ((path, marked.get(path, skipped_by_path(path))) for path in blobs)
        self._skipped = {path: reason for path, reason in reasons if reason}
        self._staged = {
            path: File(path, f"{blob} {language_of(path)}", False)
            for path, blob in blobs.items()
            if path not in self._skipped
        }
        self._stamp = stamp


def _marked(repo: Repo, paths: list[str]) -> dict[str, str]:
    """What .gitattributes says is generated or vendored; empty where it says a file is not."""
    sheets = (path for path in paths if path.endswith(".gitattributes"))
    if not any(b"linguist-" in read_working(repo.root, sheet) for sheet in sheets):
        return {}
    fields = nul_split(repo.run("check-attr", "-z", "--stdin", *_ATTRIBUTES, input=nul_join(paths)))
    marked: dict[str, str] = {}
    for path, attribute, value in zip(fields[::3], fields[1::3], fields[2::3], strict=True):
        if value in ("set", "true"):
            marked[path] = _ATTRIBUTES[attribute]
        elif value in ("unset", "false"):
            marked.setdefault(path, "")
    return marked


def _hash(repo: Repo, path: str) -> File | str:
    """The file, or why it is skipped; no reason if it is gone, empty or not a plain file."""
    content = read_working(repo.root, path)
    if len(content) > MAX_BYTES:
        return "huge"
    if not content:
        return ""
    return File(path, f"{_blob_id(repo.object_format, content)} {language_of(path)}", True)


def _blob_id(algorithm: str, content: bytes) -> str:
    return hashlib.new(algorithm, b"blob %d\0%b" % (len(content), content)).hexdigest()


def read_working(root: str, path: str) -> bytes:
    """At most one byte past the limit. Empty for a link, and for what cannot be read."""
    full = os.path.join(root, path)
    try:
        if not stat.S_ISREG(os.lstat(full).st_mode):
            return b""
        with open(full, "rb") as file:
            return file.read(MAX_BYTES + 1)
    except OSError:
        return b""


def sizes(git: Git, files: Sequence[File]) -> list[int | None]:
    """Of stored blobs; None where a partial clone lacks one."""
    names = "".join(f"{file.blob}\n" for file in files).encode()
    lines = git.run("cat-file", "--batch-check=%(objectsize)", "--buffer", input=names).splitlines()
    return [int(line) if line.isdigit() else None for line in lines]


def contents(git: Git, files: Sequence[File]) -> Iterator[tuple[File, bytes]]:
    """Each file with the very content that its key names. One edited since is left out."""
    assert git.cwd
    for file in files:
        if file.edited:
            content = read_working(git.cwd, file.path)
            if _blob_id("sha1" if len(file.blob) == 40 else "sha256", content) == file.blob:
                yield file, content
    if stored := [file for file in files if not file.edited]:
        yield from zip(stored, git.objects(file.blob for file in stored), strict=True)
