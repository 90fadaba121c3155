"""Indexing in the background, so that no search has to."""

from gitsentry.config.general import AUTO_MAINTAIN
from gitsentry.memory.embedding.base import ModelUnavailable
from gitsentry.memory.embedding.load import embedder
from gitsentry.memory.embedding.models import pull_on_first_use
from gitsentry.memory.index.refresh import embed_backlog, local_index, refresh
from gitsentry.project import Project


def maintain(project: Project) -> None:
    refresh(project)
    if project.settings.get(AUTO_MAINTAIN):  # whoever runs all upkeep by hand also pulls by hand
        pull_on_first_use(project)
    if not project.store.exists:
        return
    if local_index(project).statistics([]).documents and (model := embedder(project)):
        try:
            embed_backlog(project, model)
        except ModelUnavailable as error:
            project.report_fault("embedding", str(error))
            return
    project.clear_fault("embedding")
