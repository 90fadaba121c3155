"""Indexing in the background, so that no search has to."""

from gitsentry.memory.embedding.base import ModelUnavailable
from gitsentry.memory.embedding.load import embedder
from gitsentry.memory.index.refresh import embed_backlog, local_index, refresh
from gitsentry.project import Project


def maintain(project: Project) -> None:
    if not project.store.exists:
        return
    refresh(project)
    if local_index(project).statistics([]).documents and (model := embedder(project)):
        try:
            embed_backlog(project, model)
        except ModelUnavailable as error:
            project.report_fault("embedding", str(error))
            return
    project.clear_fault("embedding")
