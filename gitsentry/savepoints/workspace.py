"""Capturing the present state of one working tree into the store."""

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple, Protocol

from gitsentry.base import disk
from gitsentry.base.state import SealedState
from gitsentry.brain.store import HISTORY_TIPS
from gitsentry.git import damage
from gitsentry.git.loose import Batch
from gitsentry.git.process import Git, GitError
from gitsentry.git.repo import Head, Repo
from gitsentry.project import Project
from gitsentry.savepoints import nested, staged
from gitsentry.savepoints.budget import Amount
from gitsentry.savepoints.coverage import UNREADABLE, Coverage, covers
from gitsentry.savepoints.history import History, copy_tree
from gitsentry.savepoints.ignored import Allowance
from gitsentry.savepoints.mirror import Limits, Mirror
from gitsentry.savepoints.points import has_ref, worktree_key
from gitsentry.savepoints.settings import (
    MAX_FILE_SIZE,
    MAX_IGNORED_FILES,
    MAX_IGNORED_SIZE,
    MAX_NEW_SIZE,
)
from gitsentry.savepoints.survey import Survey, survey

_ATTEMPTS = 3


class Snapshot(NamedTuple):
    """A state whose objects are in the store, though no ref holds them yet."""

    tree: str
    details: dict[str, Any]  # as `details.json` in docs/format.md
    skipped: tuple[str, ...]

    @property
    def coverage(self) -> Coverage:
        return Coverage(self.details, self.skipped)


class Watch(Protocol):
    def open(self, project: Project) -> "Workspace": ...

    def changed(self, reader: str) -> set[str] | None: ...


watches: dict[str, Watch] = {}  # by working tree; a resident process sets them


def changed_since(project: Project, reader: str) -> set[str] | None:
    """The files that changed since `reader` last asked; None where that is not known.

    Files in folders that git ignores may be missing.
    """
    watch = watches.get(project.repo.root)
    return watch.changed(reader) if watch else None


@contextmanager
def workspace(project: Project) -> Iterator["Workspace"]:
    with project.store.lock(timeout=600):
        _mend(project, thorough=False)
        watch = watches.get(project.repo.root)
        opened = watch.open(project) if watch else Workspace(project)
        try:
            yield opened
        finally:
            opened.tidy()


def mend(project: Project, *, thorough: bool = False) -> None:
    """Make the save points whole, if the store shows signs of damage or `thorough` is set."""
    store = project.store
    if store.exists and (thorough or os.path.exists(store.check_due) or store.disturbed()):
        with store.lock(timeout=600):
            _mend(project, thorough)


def _mend(project: Project, thorough: bool) -> None:
    if thorough or os.path.exists(project.store.check_due):
        from gitsentry.savepoints import repair  # loads pygit2

        repair.mend(project, lambda: Workspace(project).capture(thorough=True).details, thorough)


class Workspace:
    """Works on a copy of the private index, which `keep` adopts. A kill leaves the old one."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self.repo = project.repo
        self.repos: dict[str, Repo] = {}
        self.bytes_added = 0
        self.batch = Batch(project.store.objects)  # is written with the next save point
        self._folder = project.path("worktrees", worktree_key(project), "")
        self._saved = SealedState(os.path.join(self._folder, "notes.json"))
        self._notes = self._kept_capture()
        self._kept = self._notes.get("file", "")
        self._kept_notes = repr(self._notes)
        self._limits = Limits(*map(project.settings.get, (MAX_FILE_SIZE, MAX_NEW_SIZE)))
        self._budget = Amount(*map(project.settings.get, (MAX_IGNORED_FILES, MAX_IGNORED_SIZE)))
        self._core = dict(self.repo.config(r"^core\.(excludesfile|ignorecase|precomposeunicode)$"))

    def capture(self, *, thorough: bool = False, trusting: bool = False) -> Snapshot:
        """`thorough` also reads large logs that are still being written.

        `trusting` takes a watcher's word for what changed, and leaves new objects in `batch`.
        A file that changes while git reads it is tried again; a damaged index is rebuilt.
        """
        for attempt in range(1, _ATTEMPTS):
            before = self._notes.get("file")
            try:
                return self._capture(thorough)
            except GitError:
                self._notes = self._kept_capture() if attempt == 1 and before == self._kept else {}
        store = self.project.store
        store.sweep([path for kept in store.histories() for path in damage.changed_since(kept, 0)])
        for kept in store.histories():  # a deleted pack may have held one of its tips
            disk.remove(os.path.join(kept, HISTORY_TIPS))
        return self._capture(thorough)

    def keep(self, ref: str) -> None:
        """Start from the last capture next time, for as long as `ref` holds that capture."""
        self._notes["ref"] = ref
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

    def _kept_capture(self) -> dict[str, Any]:
        """The private index counts on objects, so it is of use only while a ref holds them."""
        notes = self._saved.read()
        return notes if "ref" in notes and has_ref(self.project, notes["ref"]) else {}

    def _capture(self, thorough: bool) -> Snapshot:
        if not os.path.isfile(os.path.join(self._folder, self._notes.get("file", ""))):
            self._notes = {}
            self._borrow_committed_files()
        notes, index = self._notes, self._copy_index()
        mirror = Mirror(self.git(index), self.repo.root, notes, self._limits)
        allowance = Allowance(self._limits.file, self._budget, thorough)
        found = survey(self.repo, mirror.git, self._exclude_files(), notes, allowance)
        passed_over = {*found.left_out, *found.rebuildable}
        unwanted = found.unwanted.union(p for p in mirror.skipped if covers(passed_over, p))
        changed = mirror.update(found.suspects, unwanted) or "tree" not in notes
        self.bytes_added += mirror.bytes_added
        self.repos = {"": self.repo, **found.nested}
        left_out = found.left_out | {path: mirror.why_skipped(path) for path in mirror.skipped}
        writing = mirror.git.start("write-tree") if changed else None
        try:
            notes["repos"] = self._describe_all(found, left_out)
        finally:
            if writing:
                notes.update(tree=writing.finish().decode().strip(), file=index)
        details = {
            "umask": mirror.umask,
            "modes": dict(mirror.modes),
            "repos": {prefix: known["state"] for prefix, known in notes["repos"].items()},
            "ignored": sorted(found.ignored),
            "left_out": left_out,
            "rebuildable": sorted(found.rebuildable),
            "worktrees": sorted(found.worktrees),
        }
        if self.repo.worktree:
            details["root"] = self.repo.root
        return Snapshot(notes["tree"], details, tuple(sorted(left_out)))

    def _describe_all(self, found: Survey, left_out: dict[str, str]) -> dict[str, Any]:
        """A broken clone in an ignored folder is added to `left_out`, and stops nothing."""
        described = {"": self._describe("", found.head, left_out)}
        for prefix in found.nested:
            try:
                described[prefix] = self._describe(prefix, None, left_out)
            except GitError:
                if f"{prefix}/" not in found.ignored:
                    raise
                left_out[f"{prefix}/.git"] = UNREADABLE
                del self.repos[prefix]
        return described

    def _describe(self, prefix: str, head: Head | None, skipped: Iterable[str]) -> dict[str, Any]:
        repo = self.repos[prefix]
        fingerprint = self._fingerprint(prefix, head)
        known: dict[str, Any] = self._notes.get("repos", {}).get(prefix, {})
        if known.get("fingerprint") == fingerprint:
            return known
        own = {path.removeprefix(f"{prefix}/") for path in skipped}
        more = nested.describe(repo) if prefix else {}
        state = staged.describe(repo, head or repo.head(), self.history(prefix), own, more)
        return {"fingerprint": fingerprint, "state": state}

    def _fingerprint(self, prefix: str, head: Head | None = None) -> list[object]:
        repo = self.repos[prefix]
        rest = nested.fingerprint(repo) if prefix else head or repo.head()
        return [*staged.fingerprint(repo), *rest]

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


def _index_name() -> str:
    return f"index-{os.urandom(4).hex()}"
