"""Finding the records that a request needs.

What someone wrote down is rare and meant to be read. What was said in a session or a commit is
plentiful, and some of it resembles any request, so it has to match far more closely.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from math import log10
from typing import NamedTuple

from gitsentry.base.words import terms
from gitsentry.brain.kinds import AUDIT_KINDS, kinds_with
from gitsentry.memory.classify import entities_of
from gitsentry.memory.commit_text import is_bare_commit
from gitsentry.memory.facts import brains
from gitsentry.memory.passage import passage
from gitsentry.memory.recall import Hit, search
from gitsentry.memory.staleness import is_outdated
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
        for wording in wordings if kinds else ():
            hits = search(project, wording.text, limit=_CANDIDATES, kinds=kinds, wait=wait).hits
            for hit in hits:
                judge = _history_margin if hit.kind in HISTORY else _note_margin
                score = judge(hit, wording, among) + 0.15 * hit.useful - wording.doubt
                if score >= 0 and _is_worth_telling(project, hit) and wanted(hit):
                    yield score, hit

    def best(found: Iterator[tuple[float, Hit]]) -> list[Item]:
        return [_item(hit, score) for score, hit in sorted(found, key=lambda pair: -pair[0])]

    notes = best(relevant([kind for kind in counts if kind not in HISTORY], wordings))
    return notes + best(relevant([kind for kind in counts if kind in HISTORY], wordings[:1]))[:1]


def _is_worth_telling(project: Project, hit: Hit) -> bool:
    return not (is_bare_commit(hit.record) or (hit.stale and is_outdated(project, hit.record)))


def _note_margin(hit: Hit, wording: Wording, among: int) -> float:
    """Relevant from 0 up. Among more notes, the closest comes closer by chance."""
    chance, leaning = 0.04 * log10(max(among, 2) / 20), wording.leaning
    named = any(len(name) > 5 and name in hit.text for name in entities_of(wording.text))
    if not leaning or hit.similarity is None:
        return by_words(Evidence(None, hit.coverage, len(hit.matched), named)) - 0.015 - chance / 4
    # One shared word lifts the similarity of short texts, whatever it means in each.
    lucky = len(hit.matched) == 1 and not named and hit.matched[0] in terms(hit.text[:2000])
    by_subject = leaning.specific_to(hit.vectors) + 0.1 * leaning.work - 0.23 * leaning.routine
    # A long prompt touches on much, and only shares a theme with most of the notes that it is near.
    rambling = min(max(log10(len(wording.text.split()) / 12 or 1), 0), 1)
    by_subject += 0.05 * named - 0.03 * lucky - 0.14 * rambling - 0.195
    # A note may itself be about routine work, such as how to run the tests. Most rules are.
    by_likeness = leaning.scaled(hit.similarity) - (0.42 if hit.kind == "lesson" else 0.55)
    return max(by_subject, by_likeness if hit.matched else -1) - chance


def _history_margin(hit: Hit, wording: Wording, among: int) -> float:
    if not wording.leaning or hit.similarity is None:
        return (hit.coverage - 0.85) / 4 if len(hit.matched) > 4 else -1
    chance = 0.03 * log10(max(among, 30) / 300)
    closeness = wording.leaning.specific_to(hit.vectors) + 0.2 * hit.coverage
    return (
        closeness - 0.23 * wording.leaning.routine - 0.48 - chance if len(hit.matched) > 2 else -1
    )


def _item(hit: Hit, score: float) -> Item:
    item = record_item(hit.record, source=hit.source, score=score)
    return item._replace(text=passage(hit.text, hit.matched)) if hit.kind in HISTORY else item
