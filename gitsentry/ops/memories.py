"""Records as a person reviews them: those in force or that match, and the terms of each."""

import os
from collections.abc import Sequence
from typing import Any, NamedTuple

from gitsentry.base.errors import SentryError
from gitsentry.brain.kinds import KNOWLEDGE_KINDS
from gitsentry.brain.record import Record
from gitsentry.memory.classify import forbids_silently, words
from gitsentry.memory.embedding.load import require_embedder
from gitsentry.memory.facts import brains
from gitsentry.memory.links import links
from gitsentry.memory.recall import MAX_LIMIT, Hit, search
from gitsentry.memory.terms import ends, starts
from gitsentry.ops.records import in_force
from gitsentry.ops.show import show
from gitsentry.project import Project
from gitsentry.routing.vectors import leaning

# With no word in common, a match is this similar. Random letters reach about 0.25.
_RELATED = 0.3
Json = dict[str, Any]


class Page(NamedTuple):
    items: list[Json]
    notes: list[str]  # why a search was less than complete
    next: str  # the `page` that follows


def memories(project: Project, query: str = "", page: str = "", limit: int = 50) -> Page:
    """With no query, the newest that are in force."""
    if not query.strip():
        found = in_force(project, (), limit + 1, page)
        following = found[limit - 1].id if len(found) > limit else ""
        return Page([_listed(record) for record in found[:limit]], [], following)
    if page and not (page.isdecimal() and len(page) < 9):
        raise SentryError(f"{page!r} is no page of a search")
    start = int(page or 0)
    hits, notes = search(project, query, limit=min(2 * (start + limit), MAX_LIMIT))
    hits = _matching(project, query, hits)
    items = [hit.as_json() | _listed(hit.record) for hit in hits[start : start + limit]]
    return Page(items, notes, str(start + limit) if len(hits) > start + limit else "")


def reviewed(project: Project, id: str) -> Json:
    """What `show` tells, and when the record and each of its versions held."""
    brain, shown = brain_of(project, id), show(project, id, edges=("relates",))
    in_use = shown.standing not in ("forgotten", "erased")

    def version(standing: str, record: Record) -> Json:
        return {"standing": standing, "record": _listed(record), "holds": _holds(brain, record)}

    return shown.as_json() | {
        "forbids": forbids_silently(shown.record),
        "holds": _holds(brain, shown.record),
        "editable": in_use and shown.record.kind in KNOWLEDGE_KINDS,
        "history": [version(*one) for one in shown.history],
        "edges": [version(step.standing, step.record) for step in shown.edges],
    }


def brain_of(project: Project, id: str) -> Project:
    """A search also finds what the user-wide brain holds."""
    return next((brain for brain in brains(project) if brain.catalog.get(id)), project)


def _listed(record: Record) -> Json:
    return record.as_json() | {"forbids": forbids_silently(record)}


def _holds(brain: Project, record: Record) -> list[str]:
    """From when, and until when if it ends."""
    if record.erased:
        return []
    edges = (e for kind in ("supersedes", "retracts") for e in links(brain).into(kind, [record.id]))
    return [starts(record), min(filter(None, [ends(record), *(e.time for e in edges)]), default="")]


def _matching(project: Project, query: str, hits: Sequence[Hit]) -> list[Hit]:
    """A search by meaning ranks every record, however far from the query."""
    if all(hit.similarity is None for hit in hits):
        return list(hits)
    model = require_embedder(project)
    scale = leaning(os.path.join(project.home, "routing"), model, model.query(query), embed=True)
    begun = tuple(word for word in words(query) if len(word) > 3)

    def matches(hit: Hit) -> bool:
        if hit.matched or hit.similarity is None or not scale:
            return True
        close = scale.scaled(hit.similarity) >= _RELATED
        return close or any(word.startswith(begun) for word in words(hit.text))

    return list(filter(matches, hits))
