"""Searching the brain, and building its index."""

from gitsentry.memory.embedding.models import pull_on_first_use
from gitsentry.memory.index.refresh import Progress
from gitsentry.memory.index.reindex import Indexed
from gitsentry.memory.index.reindex import reindex as reindex_locally
from gitsentry.memory.recall import search as search
from gitsentry.project import Project


def reindex(
    project: Project, *, update: bool = False, team: bool = False, progress: Progress | None = None
) -> Indexed:
    """Rebuild the local index, or this repository's part of the team's. `update` only adds."""
    if project.store.exists:
        pull_on_first_use(project)
    if team:
        from gitsentry.memory.team.publish import publish  # loads psycopg, which is optional

        return publish(project, rebuild=not update, progress=progress)
    return reindex_locally(project, update=update, progress=progress)
