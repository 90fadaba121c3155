"""The user's repository."""

import os
import re
from typing import NamedTuple

from gitsentry.base import disk
from gitsentry.base.errors import NotARepository, SentryError
from gitsentry.base.paths import composed, real
from gitsentry.git import configuration
from gitsentry.git.process import Git, GitError

_LOCATE = ("--show-toplevel", "--git-dir", "--git-common-dir", "--show-object-format")


class Head(NamedTuple):
    commit: str | None  # None before the first commit
    branch: str | None  # None when detached


class Repo(Git):
    """Runs git at the root of one working tree.

    Inside a git hook, `run` sees the index that is being committed, which under `commit -a`
    is not `index_file`.
    """

    def __init__(self, root: str, git_dir: str, common_dir: str, object_format: str) -> None:
        self.root = composed(os.path.normpath(root))
        self.git_dir = composed(os.path.normpath(git_dir))
        self.common_dir = composed(os.path.normpath(common_dir))
        self.object_format = object_format
        self.index_file = os.path.join(self.git_dir, "index")
        super().__init__(self.root, {"GIT_DIR": self.git_dir, "GIT_WORK_TREE": self.root})

    @classmethod
    def discover(cls, path: str | None = None) -> "Repo":
        """The repository that holds `path`. With no path, git's own variables count too."""
        names = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE") if path is None else ()
        ambient = {name: os.path.abspath(os.environ[name]) for name in names if os.getenv(name)}
        start = os.path.abspath(path or ".")
        while start != os.path.dirname(start) and not _is_workplace(start):
            start = os.path.dirname(start)
        try:
            found = Git(start, ambient).text("rev-parse", "--path-format=absolute", *_LOCATE)
        except GitError as error:
            if "not a git repository" in error.stderr or "work tree" in error.stderr:
                raise NotARepository(
                    f"{start} is not in a git working tree", "Change to one, or run `git init`."
                ) from None
            raise
        if len(lines := found.split("\n")) != len(_LOCATE):
            raise SentryError("the repository's path holds a line break", "Rename that folder.")
        repo = cls(*lines)
        repo.env |= {name: ambient[name] for name in ambient.keys() & {"GIT_INDEX_FILE"}}
        return repo

    def enclosing(self) -> "Repo | None":
        """The other repository whose working tree holds this one and does not ignore it."""
        try:
            outer = Repo.discover(os.path.dirname(self.root))
        except SentryError:
            return None
        inside = outer.relative(self.root)
        if not inside or outer.common_dir == self.common_dir or outer.ignored([inside]):
            return None
        return outer

    @property
    def worktree(self) -> str:
        """Git's name for this linked worktree; empty for the main one."""
        return "" if self.git_dir == self.common_dir else os.path.basename(self.git_dir)

    def linked_roots(self) -> tuple[str, ...]:
        """Those of the linked worktrees that exist, read without starting git."""
        folder, found = os.path.join(self.common_dir, "worktrees"), []
        for name in os.listdir(folder) if os.path.isdir(folder) else ():
            pointer = os.fsdecode(disk.read_bytes(os.path.join(folder, name, "gitdir"))).strip()
            if pointer and os.path.exists(path := os.path.join(folder, name, pointer)):
                found.append(real(os.path.dirname(path)))
        return tuple(found)

    def stamp(self) -> list[list[int]]:
        """Changes with every commit, checkout and `git mv`."""
        return [disk.stamp(self.index_file), disk.stamp(os.path.join(self.git_dir, "logs", "HEAD"))]

    def scoped_config(self, pattern: str) -> list[tuple[str, str, str]]:
        every = configuration.entries(self, self.git_dir, self.common_dir)
        wanted = re.compile(pattern).search
        return [entry for entry in every if wanted(entry[1])]

    def head(self) -> Head:
        if plain := self._plain_head():
            return plain
        try:
            commit, ref = self.text(
                "rev-parse", "HEAD", "--symbolic-full-name", "HEAD", "--"
            ).split("\n")[:2]
        except GitError:
            return Head(None, self.text("symbolic-ref", "HEAD").removeprefix("refs/heads/"))
        return Head(commit, None if ref == "HEAD" else ref.removeprefix("refs/heads/"))

    def _plain_head(self) -> Head | None:
        """A branch that is kept in files can be read without starting git."""
        named = disk.read_bytes(os.path.join(self.git_dir, "HEAD"))
        if not (found := re.fullmatch(rb"ref: (refs/heads/([^.\s]\S*))\n", named)):
            return None
        ref, loose = found[1], os.path.join(self.common_dir, os.fsdecode(found[1]))
        if os.path.isfile(loose):
            commit = disk.read_bytes(loose).rstrip()
        else:
            packed = disk.read_bytes(os.path.join(self.common_dir, "packed-refs"))
            end = max(packed.find(b" %s\n" % ref), 0)
            commit = packed[packed.rfind(b"\n", 0, end) + 1 : end]
        is_id = re.fullmatch(rb"[0-9a-f]{40}|[0-9a-f]{64}", commit)
        return Head(commit.decode(), os.fsdecode(found[2])) if is_id else None

    def resolve(self, revision: str) -> str | None:
        """The object that `revision` names, if there is one."""
        found = self.text("rev-parse", "-q", "--verify", "--end-of-options", revision, ok=(0, 1))
        return found or None

    def relative(self, path: str) -> str | None:
        """`path` from the root, with `/`; None if outside. Links above its last part resolve."""
        full = real(os.path.abspath(path), follow=False)
        if not full.startswith(self.root + os.sep) and real(full) == self.root:
            return ""
        prefix = os.path.join(self.root, "")
        if not os.path.normcase(full).startswith(os.path.normcase(prefix)):
            return None
        return full[len(prefix) :].replace(os.sep, "/")

    def ignored(self, paths: list[str]) -> set[str]:
        """Those of the root-relative `paths` that git ignores. Tracked files never are."""
        return ignored_by(self, paths)


def ignored_by(git: Git, paths: list[str], *options: str) -> set[str]:
    if not paths:
        return set()
    listing = os.fsencode("".join(f"./{path}\0" for path in paths))  # ./ turns off `:magic`
    found = git.run("check-ignore", "-z", "--stdin", *options, input=listing, ok=(0, 1))
    return {path.removeprefix("./") for path in os.fsdecode(found).split("\0")[:-1]}


def _is_workplace(folder: str) -> bool:
    """An agent may sit in a folder that it has deleted, or inside `.git`."""
    return os.path.isdir(folder) and ".git" not in folder.split(os.sep)
