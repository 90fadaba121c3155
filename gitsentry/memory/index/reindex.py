"""Building the local index, and saying how far it is."""

from typing import NamedTuple

from gitsentry.memory.embedding.base import ModelUnavailable
from gitsentry.memory.embedding.load import require_embedder
from gitsentry.memory.index.refresh import Progress, embed_backlog, local_index, refresh
from gitsentry.project import Project


class Indexed(NamedTuple):
    records: int
    embedded: int
    note: str = ""  # why the rest are not


def reindex(project: Project, *, update: bool = False, progress: Progress | None = None) -> Indexed:
    """Rebuild the catalog and the index from the branch; with `update`, only add what they lack."""
    if not project.store.exists:
        return Indexed(0, 0)
    index = local_index(project)
    if not update:
        for cache in (index, local_index(project, audit=True), project.catalog):
            cache.discard()
    refresh(project)
    note = ""
    try:
        embed_backlog(project, require_embedder(project), progress)
    except ModelUnavailable as error:
        note = str(error)
    records = index.statistics([]).documents
    return Indexed(records, records - index.backlog(index.model()), note)
