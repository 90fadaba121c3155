"""Finding the skills, rules and subagents that a request needs."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from heapq import nlargest
from math import log
from zlib import crc32

from gitsentry.base.patterns import covers
from gitsentry.base.words import terms
from gitsentry.memory.embedding.base import Vectors
from gitsentry.routing.folders import Guide
from gitsentry.routing.label import Item
from gitsentry.routing.library import Library
from gitsentry.routing.relevance import (
    USUAL_CROWDING,
    WORDS_WEIGHT,
    Evidence,
    chance_in_crowd,
    margin,
)
from gitsentry.routing.vectors import Embedded, Leaning, similarities

CANDIDATES = 40
MAX_TERMS = 100
_SMALLEST_LIBRARY = 200  # in a smaller one, every word would seem common


def matching_guides(
    library: Library,
    text: str,
    embedded: tuple[Embedded, Vectors, Leaning] | None,
) -> Iterator[tuple[Guide, float]]:
    """The relevant ones, best first, each with its rank score."""
    coverage, matched = _by_words(library, text)
    scores = {n: WORDS_WEIGHT * share for n, share in coverage.items()}
    similarity, crowding = dict[int, float](), dict[int, float]()
    if embedded:
        vectors, query, leaning = embedded
        cosines, crowded = similarities(vectors, query), leaning.scaled(vectors.crowding)
        similarity = dict(zip(vectors.numbers, cosines.tolist(), strict=True))
        crowding = dict(zip(vectors.numbers, crowded.tolist(), strict=True))
        adjusted = (leaning.scaled(cosines) - (crowded - USUAL_CROWDING).clip(0)).tolist()
        scores = {n: s + scores.get(n, 0) for n, s in zip(vectors.numbers, adjusted, strict=True)}
    best = nlargest(CANDIDATES, scores, scores.__getitem__)
    found, spoken = library.guides(best), {word.strip(".,:;!?`'\"()") for word in text.split()}
    for number in filter(found.__contains__, best):
        guide = found[number]
        named = f"/{guide.name}" in spoken or ("-" in guide.name and guide.name in spoken)
        evidence = Evidence(similarity.get(number), coverage.get(number, 0), matched[number], named)
        chance = chance_in_crowd(crowding.get(number, 0))
        if margin(evidence, embedded[2] if embedded else None, chance) >= 0:
            yield guide, scores[number] + 0.1 * named


def rules_for(library: Library, paths: Sequence[str]) -> list[Guide]:
    return [rule for rule in library.scoped() if applies(rule, paths)] if paths else []


def applies(guide: Guide, paths: Sequence[str]) -> bool:
    return any(covers(glob, path) for glob in guide.globs for path in paths)


def guide_item(guide: Guide, root: str, score: float) -> Item:
    """The same skill in two hosts' folders has one id."""
    content = ascii(guide.text if guide.type == "rule" else guide.name).encode()
    path = guide.path.removeprefix(os.path.join(root, "")) if root else guide.path
    id = f"{guide.type}:{crc32(content):08x}"
    return Item(guide.type, id, guide.name, guide.text, guide.source, path, round(score, 3))


def _by_words(library: Library, text: str) -> tuple[dict[int, float], Counter[int]]:
    """BM25 as a share of what a guide that held each term once would score, and term counts."""
    count = max(library.size().guides, _SMALLEST_LIBRARY)
    scores, matched, whole = defaultdict[int, float](float), Counter[int](), 0.0
    for term in list(dict.fromkeys(terms(text)))[:MAX_TERMS]:
        postings = library.postings(term)
        whole += (rarity := log(1 + (count - len(postings) + 0.5) / (len(postings) + 0.5)))
        for number, share in postings:
            scores[number] += rarity * share
            matched[number] += 1
    return {number: score / whole for number, score in scores.items()}, matched
