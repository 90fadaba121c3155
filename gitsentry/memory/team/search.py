"""Searching every repository that publishes."""

from gitsentry.base import clock
from gitsentry.base.errors import SentryError
from gitsentry.brain.kinds import AUDIT_KINDS
from gitsentry.memory.embedding.base import Embedder
from gitsentry.memory.index.filters import Filter
from gitsentry.memory.ranking.hit import Hit
from gitsentry.memory.ranking.query import MAX_CHARS, parse
from gitsentry.memory.ranking.search import search
from gitsentry.memory.team.postgres import TeamIndex
from gitsentry.memory.team.publish import own_part, publish, server
from gitsentry.memory.team.settings import publishes
from gitsentry.project import Project


def search_team(
    project: Project, text: str, model: Embedder | None, wanted: Filter, limit: int
) -> tuple[list[Hit], list[str]]:
    """The hits, and notes on what made the search less than complete."""
    if wanted.kinds and AUDIT_KINDS.issuperset(wanted.kinds):
        raise SentryError("the team index holds no routine records", "Search without `--team`.")
    if publishes(project) and own_part(project).cursor() != project.catalog.position():
        publish(project)
    index, notes = TeamIndex(server(project)), []
    if model and index.model() not in ("", model.name):
        model = None
        notes.append("Searched by keyword only: the team index holds another model's vectors.")
    # The server sees the query's terms.
    query = parse(project.redact(text[: 2 * MAX_CHARS]), clock.epoch(wanted.as_of or wanted.now))
    return search([index], query, model, wanted, limit), notes
