"""Finding the records that a request needs.

What someone wrote down is rare and meant to be read. What was said in a session or a commit is
plentiful, and some of it resembles any request, so it has to match far more closely.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from math import log10
from typing import NamedTuple

from gitsentry.brain.kinds import AUDIT_KINDS, kinds_with
from gitsentry.memory.classify import entities_of
from gitsentry.memory.commit_text import is_bare_commit
from gitsentry.memory.facts import brains
from gitsentry.memory.passage import passage
from gitsentry.memory.recall import Hit, search
from gitsentry.project import Project
from gitsentry.routing.label import Item, record_item
from gitsentry.routing.relevance import Evidence, by_words
from gitsentry.routing.vectors import Leaning

HISTORY = kinds_with(history=True)
_NOT_ROUTED = (*AUDIT_KINDS, *kinds_with(routed=False))
_CANDIDATES = 10


class Wording(NamedTuple):
    """One way to put a request."""

    text: str
    leaning: Leaning | None  # None without a model
    doubt: float = 0  # how much more a match with it has to show


def _routed_kinds(project: Project) -> Counter[str]:
    """How many records there are of each kind that may be routed."""
    counts = sum((Counter(brain.catalog.counts()) for brain in brains(project)), Counter[str]())
    return Counter({k: n for k, n in counts.items() if k not in _NOT_ROUTED})


def matching_memories(
    project: Project,
    wordings: Sequence[Wording],
    wanted: Callable[[Hit], bool],
    *,
    wait: bool,
) -> list[Item]:
    """Best first: notes, then at most one piece of history, which only the first wording finds."""
    counts = _routed_kinds(project)

    def relevant(kinds: list[str], wordings: Sequence[Wording]) -> Iterator[tuple[float, Hit]]:
        among = sum(counts[kind] for kind in kinds)
        for text, leaning, doubt in wordings if kinds else ():
            names = [name for name in entities_of(text) if len(name) > 5]
            for hit in search(project, text, limit=_CANDIDATES, kinds=kinds, wait=wait).hits:
                judge = history_margin if hit.kind in HISTORY else note_margin
                score = judge(_evidence(hit, names), _specific(hit, leaning), leaning, among)
                score += 0.15 * hit.useful - doubt
                if score >= 0 and not hit.stale and not is_bare_commit(hit.record) and wanted(hit):
                    yield score, hit

    def best(found: Iterator[tuple[float, Hit]]) -> list[Item]:
        return [_item(hit, score) for score, hit in sorted(found, key=lambda pair: -pair[0])]

    notes = best(relevant([kind for kind in counts if kind not in HISTORY], wordings))
    return notes + best(relevant([kind for kind in counts if kind in HISTORY], wordings[:1]))[:1]


def note_margin(
    evidence: Evidence, specific: float | None, leaning: Leaning | None, among: int
) -> float:
    """Relevant from 0 up. `specific` is the similarity that routine talk does not account for."""
    chance = 0.04 * log10(max(among, 2) / 20)
    if specific is None or leaning is None or evidence.similarity is None:
        return by_words(evidence) - 0.03 - chance / 2
    # One shared word lifts the similarity of short texts, whatever it means in each.
    lucky = 0.04 * (evidence.matched == 1 and not evidence.named)
    by_subject = specific + 0.08 * leaning.work + 0.05 * evidence.named - lucky - 0.25 - chance
    # A note may itself be about routine work, such as how to run the tests.
    by_likeness = leaning.scaled(evidence.similarity) - 0.55 - chance
    return max(by_subject, by_likeness if evidence.matched else -1)


def history_margin(
    evidence: Evidence, specific: float | None, leaning: Leaning | None, among: int
) -> float:
    if specific is None:
        return (evidence.coverage - 0.85) / 4 if evidence.matched > 4 else -1
    chance = 0.03 * log10(max(among, 30) / 300)
    return specific + 0.2 * evidence.coverage - 0.53 - chance if evidence.matched > 1 else -1


def _evidence(hit: Hit, names: list[str]) -> Evidence:
    named = any(name in hit.text for name in names)
    return Evidence(hit.similarity, min(hit.coverage, 1), len(hit.matched), named)


def _specific(hit: Hit, leaning: Leaning | None) -> float | None:
    return leaning.specific_to(hit.vectors) if leaning and hit.vectors else None


def _item(hit: Hit, score: float) -> Item:
    item = record_item(hit.record, source=hit.source, score=score)
    return item._replace(text=passage(hit.text, hit.matched)) if hit.kind in HISTORY else item
