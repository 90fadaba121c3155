"""Keeping indexes level with the catalog. Writers never do this; readers and maintenance do."""

import os
import time
from collections.abc import Callable
from contextlib import suppress
from math import inf
from typing import TypeAlias
from weakref import WeakKeyDictionary

from gitsentry.base import disk
from gitsentry.memory.embedding.base import Embedder
from gitsentry.memory.index.base import Cursor, Index
from gitsentry.memory.index.document import changes
from gitsentry.memory.index.local import LocalIndex
from gitsentry.project import Project

Progress: TypeAlias = Callable[[int, int], None]  # records embedded, and their total
_BATCH = 128
_opened: "WeakKeyDictionary[Project, dict[bool, LocalIndex]]" = WeakKeyDictionary()


def local_index(project: Project, audit: bool = False) -> LocalIndex:
    """Routine records have a file of their own, which exists only once they were searched."""
    indexes = _opened.setdefault(project, {})
    if audit not in indexes:
        path = os.path.join(project.home, "audit-index.db" if audit else "index.db")
        source = "global" if project.is_global else "project"
        indexes[audit] = LocalIndex(path, project.catalog, source)
    return indexes[audit]


def refresh(project: Project) -> None:
    """Make every record findable by keyword, and remove erased text from the index files."""
    for audit in (False, True):
        if project.store.exists and (not audit or local_index(project, audit).exists):
            catch_up(project, audit).scrub()


def catch_up(project: Project, audit: bool = False, seconds: float = inf) -> LocalIndex:
    index = local_index(project, audit)
    if index.cursor().generation not in ("", project.catalog.position()[0]):
        index.discard()  # its keys belong to a catalog that is gone
    follow(project, index, audit, seconds)
    return index


def follow(project: Project, index: Index, audit: bool = False, seconds: float = inf) -> None:
    """Apply the arrivals that `index` has not seen, from the start if the catalog was rebuilt."""
    deadline = time.monotonic() + seconds
    generation, last = project.catalog.position()
    while (before := index.cursor()) != (generation, last) and time.monotonic() < deadline:
        done = before.arrival if before.generation == generation else 0
        if done > last or project.catalog.position()[0] != generation:
            return
        arrivals = project.catalog.arrivals(done)
        after = Cursor(generation, arrivals[-1][0] if arrivals else last)
        index.apply(changes(arrivals, audit), before, after)


def embed_backlog(project: Project, model: Embedder, progress: Progress | None = None) -> None:
    """Embed every record that has no vector, newest first. Processes take turns at it."""
    index = local_index(project)
    total = left = index.backlog(model.name)
    while left:
        with suppress(disk.Busy):
            if not embed_some(project, model, _BATCH, timeout=0.5):
                refresh(project)  # what is left was erased or replaced meanwhile
        left = index.backlog(model.name)
        if progress:
            progress(max(total - left, 0), total)


def embed_some(project: Project, model: Embedder, limit: int, timeout: float = 0) -> int:
    """Raises `disk.Busy` while another process embeds."""
    index = local_index(project)
    with disk.locked(project.path("embed.lock"), timeout):
        generation = index.cursor().generation
        if generation != project.catalog.position()[0]:
            return 0
        waiting = index.unembedded(model.name, limit)
        vectors = model.embed([found.record.text for found in waiting.values()])
        index.store_vectors(model.name, generation, dict(zip(waiting, vectors, strict=True)))
    return len(waiting)
