"""Finding the earlier records that a new one is about the same thing as."""

from math import log

from gitsentry.brain.kinds import KNOWLEDGE_KINDS
from gitsentry.brain.record import Record
from gitsentry.memory.classify import READ_CHARS, entities_of, words
from gitsentry.memory.facts import current
from gitsentry.memory.links import links
from gitsentry.project import Project

RECENT = 20  # of each kind, and for each file
MOST = 3
_ENOUGH = 0.3


def related_to(project: Project, record: Record) -> list[Record]:
    """Judged by shared files, identifiers and rare words, since a writer waits for no model."""
    if not project.store.exists:
        return []
    catalog, graph = project.catalog, links(project)
    edges = (e for kind in ("file", "trouble") for e in graph.into(kind, record.files[:5], RECENT))
    pool = catalog.get_many({edge.source for edge in edges})
    for kind in KNOWLEDGE_KINDS:
        pool |= {other.id: other for other in catalog.find(kinds=[kind], limit=RECENT)}
    pool.pop(record.id, None)
    stems = {id: _stems(other.text) for id, other in pool.items()}
    own, names = _stems(record.text), entities_of(record.text)
    weights = {s: log(1 + 20 / (1 + sum(s in found for found in stems.values()))) for s in own}

    def closeness(other: Record) -> float:
        shared = own & stems[other.id]
        overlap = sum(map(weights.__getitem__, shared)) / sum(weights.values()) if shared else 0
        same_file = len(other.files) <= 10 and not set(record.files).isdisjoint(other.files)
        same_name = any(name in other.text for name in names)
        return overlap * (len(shared) > 1) + _ENOUGH * (same_file + same_name)

    close = [(score, other) for other in pool.values() if (score := closeness(other)) >= _ENOUGH]
    close.sort(key=lambda pair: (pair[0], pair[1].clock), reverse=True)
    return current(project, (other for _, other in close[: MOST * 4]))[:MOST]


def _stems(text: str) -> set[str]:
    return {word[:6].removesuffix("s") for word in words(text[:READ_CHARS]) if len(word) > 3}
