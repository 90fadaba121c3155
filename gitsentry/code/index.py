"""One working tree's view of the index, kept in memory while the process lives."""

from collections import Counter
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property, lru_cache
from threading import RLock
from typing import Any, TypeVar

import numpy as np
from msgspec import msgpack
from numpy.typing import NDArray

from gitsentry.base import disk
from gitsentry.code.bags import Bags, Places
from gitsentry.code.build import Part, build
from gitsentry.code.files import File, Lister, Listing, TooManyFiles
from gitsentry.code.history import History, add_commits
from gitsentry.code.layout import Layout
from gitsentry.code.log import recent
from gitsentry.code.parse import decode_definitions
from gitsentry.code.store import STATE, Store, store_at
from gitsentry.git.repo import Repo
from gitsentry.project import Project

T = TypeVar("T")
_PARTS: tuple[Part, ...] = ("symbols", "words")
_READY = 0.9  # the share of files that must be stored for an answer without building
_LACKING = 5  # in a small repository, this many may be missing
_SPARE_ROWS = 2000
_UNREAD = "unreadable"


class Index:
    """Files are known by their place in `files`. Each part is built and loaded on first use."""

    def __init__(self, repo: Repo, store: Store, listing: Listing, *, building: bool) -> None:
        self.repo, self.store, self.listing, self.building = repo, store, listing, building
        self.files: list[File] = listing.files
        self.keys = [file.key for file in self.files]
        self._inherited: dict[Part, dict[str, tuple[Any, ...]]] = {}
        self._imports: dict[int, set[int]] = {}

    def inherit(self, earlier: "Index") -> None:
        """Take over what still holds, so that an edit loads one file."""
        held = set(vars(earlier).copy())
        if "layout" in held and earlier.layout.paths == [file.path for file in self.files]:
            self.layout = earlier.layout
            if "history" in held and earlier.listing.commit == self.listing.commit:
                self.history = earlier.history
        if "_symbols" in held:
            reasons, defined, used = earlier._symbols
            rows = zip(earlier.keys, reasons, defined.parts(), used.parts(), strict=True)
            self._inherited["symbols"] = {
                key: (key, reason, own[0], uses[0]) for key, reason, own, uses in rows if key
            }
        if "words" in held:
            parts = zip(earlier.keys, earlier.words.parts(), strict=True)
            self._inherited["words"] = {key: (key, *part) for key, part in parts if part[0]}

    @cached_property
    def layout(self) -> Layout:
        return Layout([file.path for file in self.files])

    @cached_property
    def history(self) -> History:
        ids = recent(self.repo, self.listing.commit)
        if self.building:
            add_commits(self.repo, self.store, ids)
        return History(self.store, ids, self.layout.places)

    @cached_property
    def words(self) -> Bags:
        rows = self._rows("words", "terms, counts", (b"", b""))
        return Bags([row[1] for row in rows], (row[2] for row in rows))

    @cached_property
    def lengths(self) -> Places:
        """In terms."""
        lengths = np.zeros(len(self.files), np.intp)
        filled = self.words.sizes > 0
        if filled.any():
            starts = self.words.starts[:-1][filled]
            lengths[filled] = np.add.reduceat(self.words.counts, starts, dtype=np.intp)
        return lengths

    @cached_property
    def _symbols(self) -> tuple[list[str], Bags, Bags]:
        rows = self._rows("symbols", "skipped, defined, used", (_UNREAD, b"", b""))
        return [r[1] for r in rows], Bags([r[2] for r in rows]), Bags([r[3] for r in rows])

    @property
    def defined(self) -> Bags:
        """The names that each file defines."""
        return self._symbols[1]

    @property
    def used(self) -> Bags:
        """The names in each file's code, without its comments and strings."""
        return self._symbols[2]

    @cached_property
    def readable(self) -> NDArray[np.bool_]:
        """Which files were not skipped for their content."""
        return np.array([not reason for reason in self._symbols[0]], bool)

    @cached_property
    def edited(self) -> NDArray[np.bool_]:
        return np.array([file.edited for file in self.files], bool)

    def skipped(self) -> Counter[str]:
        """How many files were left out, by reason."""
        return Counter(filter(None, [*self._symbols[0], *self.listing.skipped.values()]))

    def lists(self, name: str, files: Iterable[int]) -> dict[int, list[Any]]:
        """Each file's `definitions`, `calls`, `imports` or `prose`."""
        decode = decode_definitions if name == "definitions" else msgpack.decode
        keys = {file: self.keys[file] for file in files}
        rows = self.store.rows("symbols", name, keys.values()) if keys else {}
        return {file: decode(rows[key][1]) if key in rows else [] for file, key in keys.items()}

    def imports(self, files: Iterable[int]) -> dict[int, set[int]]:
        """The files that each of these imports."""
        asked = list(files)
        fresh = [file for file in asked if file not in self._imports]
        for file, modules in self.lists("imports", fresh).items():
            targets = (self.layout.imported(self.files[file].path, name) for name in modules)
            self._imports[file] = {target for some in targets for target in some} - {file}
        return {file: self._imports[file] for file in asked}

    def _rows(self, part: Part, columns: str, absent: tuple[Any, ...]) -> list[tuple[Any, ...]]:
        rows = self._inherited.pop(part, {})
        lacking = [f for f in self.files if f.key not in rows or rows[f.key][1] == _UNREAD]
        if self.building:
            build(self.repo, self.store, part, lacking)
        rows |= self.store.rows(part, columns, (file.key for file in lacking))
        return [rows.get(key) or (key, *absent) for key in self.keys]


class _Tree:
    def __init__(self) -> None:
        self.lock, self.working = RLock(), RLock()  # for listing; for using an index
        self.lister = Lister()
        self.index: Index | None = None
        self.identity: list[int] = []


@lru_cache(maxsize=4)
def _tree(root: str, index_file: str) -> _Tree:
    return _Tree()


def current(project: Project) -> Index:
    """The index of the working tree as it is now. What it lacks is built when first used."""
    repo, store = project.repo, store_at(project.home)
    tree = _tree(repo.root, repo.index_file)
    with tree.lock:
        listing, identity = tree.lister.working(repo), store.identity()
        earlier = tree.index if identity == tree.identity else None
        if earlier and earlier.listing == listing:
            return earlier
        tree.index, tree.identity = Index(repo, store, listing, building=True), identity
        if earlier:
            tree.index.inherit(earlier)
        return tree.index


def with_current(project: Project, work: Callable[[Index], T]) -> T:
    """`work(current(project))`, sooner: it runs on the last index while git checks the tree."""
    tree = _tree(project.repo.root, project.repo.index_file)
    with tree.working, ThreadPoolExecutor(1) as pool:
        if (last := tree.index) is None:
            return work(current(project))
        checked = pool.submit(current, project)
        result = work(last)
        return result if checked.result() is last else work(checked.result())


def unindexed(project: Project) -> tuple[int, Listing]:
    """How many of the staged files the index lacks, and all of them."""
    repo, store = project.repo, store_at(project.home)
    tree = _tree(repo.root, repo.index_file)
    with tree.lock:
        listing = tree.lister.staged(repo)
    keys = [file.key for file in listing.files]
    return max(len(store.missing(p, keys)) for p in _PARTS) if store.exists else len(keys), listing


def stored(project: Project) -> Index | None:
    """For hooks: the staged files, with nothing built. None until nearly all are in the index."""
    store = store_at(project.home)
    if not store.exists:
        return None
    lacking, listing = unindexed(project)
    ready = lacking <= max(_LACKING, len(listing.files) * (1 - _READY))
    return Index(project.repo, store, listing, building=False) if ready else None


def refresh(project: Project) -> None:
    """Upkeep: bring the stored index up to date without loading it, and drop old rows."""
    repo, store = project.repo, store_at(project.home)
    stamp = disk.stamp(repo.index_file)
    try:
        listing = Lister().working(repo)
    except TooManyFiles:  # said to whoever asks for the map
        return
    for part in _PARTS:
        build(repo, store, part, listing.files)
    ids = recent(repo, listing.commit)
    add_commits(repo, store, ids)
    keys = [file.key for file in listing.files]
    for part in _PARTS:
        store.prune(part, keys, len(keys) + _SPARE_ROWS)
    store.prune("commits", ids, _SPARE_ROWS)
    store.settle()
    with project.state(STATE).edit() as refreshed:
        refreshed[repo.worktree] = stamp
