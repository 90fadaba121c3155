"""Capturing the present state of one working tree into the store."""

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple

from gitsentry import disk
from gitsentry.git.process import Git, GitError
from gitsentry.git.repo import Head, Repo
from gitsentry.project import Project
from gitsentry.savepoints import staged
from gitsentry.savepoints.coverage import Coverage
from gitsentry.savepoints.history import History, copy_tree
from gitsentry.savepoints.mirror import MAX_FILES, Limits, Mirror
from gitsentry.savepoints.points import worktree_key
from gitsentry.savepoints.settings import MAX_FILE_SIZE, MAX_NEW_SIZE
from gitsentry.savepoints.survey import survey
from gitsentry.state import State

_ATTEMPTS = 3


class Snapshot(NamedTuple):
    """A state whose objects are in the store, though no ref holds them yet."""

    tree: str
    details: dict[str, Any]  # {"umask", "modes", "repos": {prefix: staged.describe(…)}}
    skipped: tuple[str, ...]
    included: tuple[str, ...] = ()

    @property
    def coverage(self) -> Coverage:
        return Coverage(self.details, self.skipped, self.included)


@contextmanager
def workspace(project: Project) -> Iterator["Workspace"]:
    with project.store.lock(timeout=600):
        opened = Workspace(project)
        try:
            yield opened
        finally:
            opened.tidy()


class Workspace:
    """Works on a copy of the private index, which `keep` adopts. A kill leaves the old one."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self.repo = project.repo
        self.repos: dict[str, Repo] = {}
        self.bytes_added = 0
        self._folder = project.path("worktrees", worktree_key(project), "")
        self._saved = State(os.path.join(self._folder, "notes.json"))
        self._notes = self._saved.read()
        self._kept = self._notes.get("file", "")
        self._kept_notes = repr(self._notes)
        self._limits = Limits(*map(project.settings.get, (MAX_FILE_SIZE, MAX_NEW_SIZE)))
        self._core = dict(self.repo.config(r"^core\.(excludesfile|ignorecase|precomposeunicode)$"))

    def capture(self, *, thorough: bool = False) -> Snapshot:
        """A file that changes while git reads it is tried again; a damaged index is rebuilt."""
        for attempt in range(1, _ATTEMPTS):
            before = self._notes.get("file")
            try:
                return self._capture()
            except GitError:
                self._notes = self._saved.read() if attempt == 1 and before == self._kept else {}
        return self._capture()

    def including(self, now: Snapshot, paths: Iterable[str]) -> Snapshot:
        """The last capture, plus these ignored files and folders."""
        named = tuple(sorted({path.strip("/") for path in paths}))
        if not named:
            return now
        notes = {"umask": now.details["umask"], "modes": dict(now.details["modes"])}
        mirror = Mirror(self.git(self._copy_index()), self.repo.root, notes, self._limits)
        mirror.update(self._files_under(named))
        self.bytes_added += mirror.bytes_added
        tree = mirror.git.text("write-tree")
        skipped = tuple(sorted({*now.skipped, *mirror.skipped}))
        return Snapshot(tree, now.details | {"modes": mirror.modes}, skipped, named)

    def keep(self) -> None:
        """Start from the last capture next time. Call it once a ref holds that capture."""
        if repr(self._notes) != self._kept_notes:
            self._saved.write(self._notes)
            self._kept, self._kept_notes = self._notes["file"], repr(self._notes)

    def tidy(self) -> None:
        for name in os.listdir(self._folder):
            if name.startswith("index-") and name != self._kept:
                with suppress(OSError):
                    os.unlink(os.path.join(self._folder, name))

    def git(self, index: str = "") -> Git:
        """Git between the store and the user's files, on a private index; by default a new one."""
        settings = {name: value for name, value in self._core.items() if "excludes" not in name}
        native = sys.platform == "win32"
        settings |= {"core.fileMode": str(not native), "core.protectNTFS": str(native)}
        env = self.project.store.git.env | {
            "GIT_WORK_TREE": self.repo.root,
            "GIT_INDEX_FILE": os.path.join(self._folder, index or _index_name()),
            "GIT_CONFIG_COUNT": str(len(settings)),
        }
        for number, (name, value) in enumerate(settings.items()):
            env |= {f"GIT_CONFIG_KEY_{number}": name, f"GIT_CONFIG_VALUE_{number}": value}
        return Git(self.repo.root, env)

    def history(self, prefix: str) -> History:
        return History(self.project.home, self.repos[prefix], prefix)

    def _capture(self) -> Snapshot:
        if not os.path.isfile(os.path.join(self._folder, self._notes.get("file", ""))):
            self._notes = {}
            self._borrow_committed_files()
        notes, index = self._notes, self._copy_index()
        mirror = Mirror(self.git(index), self.repo.root, notes, self._limits)
        found = survey(self.repo, mirror.git, self._exclude_files(), notes)
        changed = mirror.update(found.suspects, found.unwanted) or "tree" not in notes
        self.bytes_added += mirror.bytes_added
        self.repos = {"": self.repo, **found.nested}
        heads = {"": found.head} | {prefix: repo.head() for prefix, repo in found.nested.items()}
        writing = mirror.git.start("write-tree") if changed else None
        try:
            notes["repos"] = {p: self._describe(p, h, mirror.skipped) for p, h in heads.items()}
        finally:
            if writing:
                notes.update(tree=writing.finish().decode().strip(), file=index)
        repos = {prefix: known["state"] for prefix, known in notes["repos"].items()}
        details = {"umask": mirror.umask, "modes": dict(mirror.modes), "repos": repos}
        skipped = sorted([*mirror.skipped, *(f"{path}/" for path in found.unreadable)])
        return Snapshot(notes["tree"], details, tuple(skipped))

    def _describe(self, prefix: str, head: Head, skipped: Iterable[str]) -> dict[str, Any]:
        repo = self.repos[prefix]
        fingerprint = staged.fingerprint(repo, head)
        known: dict[str, Any] = self._notes.get("repos", {}).get(prefix, {})
        if known.get("fingerprint") == fingerprint:
            return known
        own = {path.removeprefix(f"{prefix}/") for path in skipped}
        state = staged.describe(repo, head, self.history(prefix), own)
        if prefix and os.path.isfile(pointer := os.path.join(repo.root, ".git")):
            state["gitfile"] = os.fsdecode(disk.read_bytes(pointer))
        return {"fingerprint": fingerprint, "state": state}

    def _copy_index(self) -> str:
        name = _index_name()
        if "file" in self._notes:
            disk.link_or_copy(*(os.path.join(self._folder, n) for n in (self._notes["file"], name)))
        return name

    def _borrow_committed_files(self) -> None:
        """Copying objects that git has already compressed is far quicker than making them."""
        if self.repo.object_format == "sha1" and (tree := self.repo.resolve("HEAD^{tree}")):
            with suppress(GitError):  # then the files are simply read
                copy_tree(self.repo, tree, os.path.join(self.project.store.path, "objects"))

    def _exclude_files(self) -> list[str]:
        """The user's ignore rules besides .gitignore, weakest first."""
        config = os.environ.get("XDG_CONFIG_HOME") or "~/.config"
        personal = os.path.expanduser(self._core.get("core.excludesfile", f"{config}/git/ignore"))
        local = os.path.join(self.repo.common_dir, "info", "exclude")
        return [os.path.join(self.repo.root, personal), local]

    def _files_under(self, paths: Iterable[str]) -> Iterator[str]:
        count = 0
        queue = [path for path in paths if not {".git", "..", ""} & set(path.split("/"))]
        for path in queue:
            full = os.path.join(self.repo.root, path)
            if os.path.isdir(full) and not os.path.islink(full):
                queue += [f"{path}/{name}" for name in os.listdir(full) if name != ".git"]
            else:
                yield path
                if (count := count + 1) > MAX_FILES:
                    return  # enough for the mirror to refuse


def _index_name() -> str:
    return f"index-{os.urandom(4).hex()}"
