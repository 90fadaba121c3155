"""Gathering candidates from one or more indexes, and putting them in one order."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import accumulate, pairwise
from typing import Any, NamedTuple, TypeVar

import numpy as np

from gitsentry.base import clock
from gitsentry.base.words import terms
from gitsentry.brain.record import Record
from gitsentry.memory.embedding.base import Embedder, Vectors
from gitsentry.memory.index.base import Candidate, Index, Statistics
from gitsentry.memory.index.filters import Filter
from gitsentry.memory.ranking import signals
from gitsentry.memory.ranking.evidence import (
    Meaning,
    Numbers,
    Words,
    can_abbreviate,
    read_meaning,
    read_words,
)
from gitsentry.memory.ranking.hit import Hit
from gitsentry.memory.ranking.periods import DAY
from gitsentry.memory.ranking.query import PREFIX, Query, named_authors, weigh, without_names

DEPTH = 80  # candidates from each way of searching
POSTINGS = 8000  # records that a keyword search scores, about
SEEDS, SPAN = 30, 2  # the best candidates bring this many neighbours from either side
_NAME_WEIGHT = 0.1
_REPEAT = 4.0  # the scores of good matches lie between about 10 and 20
Evidence = TypeVar("Evidence", Words, Meaning)


class Pool:
    """The candidates so far. Each has a row, in the order in which they were added."""

    def __init__(self, indexes: Sequence[Index], model: str) -> None:
        self.indexes = indexes
        self.found: list[Candidate] = []
        self.homes: list[int] = []  # each row's index
        self.rows: dict[tuple[int, int], int] = {}
        self._model = model

    def add(self, home: int, keys: Iterable[int]) -> None:
        if new := sorted({key for key in keys if (home, key) not in self.rows}):
            added = self.indexes[home].candidates(new, self._model)
            self.rows |= {(home, c.key): row for row, c in enumerate(added, len(self.found))}
            self.found += added
            self.homes += [home] * len(added)

    def keys(self, home: int, rows: Iterable[int]) -> list[int]:
        return [self.found[row].key for row in rows if self.homes[row] == home]

    def sessions(self) -> list[int]:
        """A number for each row's session. A record outside any has one to itself."""
        numbers: dict[object, int] = {}
        names = ((home, c.session or c.key) for home, c in zip(self.homes, self.found, strict=True))
        return [numbers.setdefault(name, len(numbers)) for name in names]


class Scored(NamedTuple):
    pool: Pool
    weights: dict[str, float]
    words: Words
    meaning: Meaning
    signals: dict[str, Numbers]


def search(
    indexes: Sequence[Index], query: Query, model: Embedder | None, wanted: Filter, limit: int
) -> list[Hit]:
    scored = gather(indexes, query, model, wanted, max(DEPTH, limit))
    if scored is None:
        return []
    pool, words, meaning = scored.pool, scored.words, scored.meaning
    scores = _varied(pool, signals.score(scored.signals)).round(4).tolist()
    eligible = meaning.embedded | (words.counts + words.abbreviated).any(axis=1)
    rows = sorted(
        np.flatnonzero(eligible).tolist(),
        key=lambda row: (scores[row], pool.found[row].time, pool.found[row].clock),
        reverse=True,
    )[:limit]
    records = [index.records(pool.keys(home, rows)) for home, index in enumerate(indexes)]
    return [
        _hit(scored, row, scores[row], *found)
        for row in rows
        if (found := records[pool.homes[row]].get(pool.found[row].key))
    ]


def _varied(pool: Pool, scores: Numbers) -> Numbers:
    """Each exchange counts against the lesser ones of its session, to which it leads anyway."""
    better = Counter[str]()
    for row in np.argsort(-scores, kind="stable").tolist():
        if (found := pool.found[row]).kind == "exchange":
            scores[row] -= _REPEAT * min(better[found.session], 3)
            better[found.session] += 1
    return scores


def gather(
    indexes: Sequence[Index], query: Query, model: Embedder | None, wanted: Filter, depth: int
) -> Scored | None:
    """The candidates and their signals; None when there are none."""
    each = [index.statistics(sorted(set(query.terms))) for index in indexes]
    total = Statistics(
        sum(statistics.documents for statistics in each),
        sum(statistics.length for statistics in each),
        sum((Counter(statistics.frequencies) for statistics in each), Counter[str]()),
    )
    weights, average = weigh(query, total), total.length / max(total.documents, 1)
    pool = Pool(indexes, model.name if model else "")
    filters = [wanted, *_in_period(query, wanted)]
    for home, index in enumerate(indexes):
        for within in filters:
            pool.add(home, _by_keyword(index, weights, each[home].frequencies, within, depth))

    authors = named_authors(query, {candidate.author for candidate in pool.found} - {""})
    for term in weights.keys() & terms(" ".join(authors.values())):
        weights[term] *= _NAME_WEIGHT
    vectors: Vectors | None = None
    if model and total.documents:
        topic = without_names(query, set(authors.values())) if authors else query.text
        vectors = np.stack([model.query(query.text), model.query(topic)])
        for home, index in enumerate(indexes):
            for within in filters:
                pool.add(home, index.nearest(model.name, vectors.mean(axis=0), within, depth))
    if not pool.found:
        return None

    idf = np.array(list(weights.values()))
    words, meaning = read_words(query, weights, pool.found), read_meaning(vectors, pool.found)
    own = signals.own_signals(words, meaning, idf, average)
    first = len(pool.found)
    links = _add_neighbours(pool, signals.strength(own), wanted)
    if neighbours := pool.found[first:]:
        words = _joined(words, read_words(query, weights, neighbours))
        meaning = _joined(meaning, read_meaning(vectors, neighbours))
        own = signals.own_signals(words, meaning, idf, average)
    strength = signals.strength(own)
    context = signals.session_signals(pool.found, pool.sessions(), links, words, idf, strength)
    intent = signals.intent_signals(query, pool.found, authors, strength)
    return Scored(pool, weights, words, meaning, own | context | intent)


def _by_keyword(
    index: Index, weights: dict[str, float], frequencies: dict[str, int], wanted: Filter, depth: int
) -> list[int]:
    """Only records that hold one of the rarer terms are scored, unless they are too few."""
    known = {term: weight for term, weight in weights.items() if term in frequencies}
    by_rarity = sorted(known, key=frequencies.__getitem__)
    reached = list(accumulate(frequencies[term] for term in by_rarity))
    rare = max(sum(total <= POSTINGS for total in reached), 1 + sum(t < depth for t in reached))
    keys = index.matching(by_rarity[:rare], known, wanted, depth) if known else []
    if len(keys) < depth and rare < len(known):
        keys += index.matching(by_rarity, known, wanted, depth)
    if len(keys) < depth and (longer := list(filter(can_abbreviate, weights))):
        keys += index.starting_with(longer, wanted, depth)
        shorter = {term[:end] for term in longer for end in range(PREFIX, min(len(term), 10))}
        if shorter:
            keys += index.matching(sorted(shorter), dict.fromkeys(shorter, 1.0), wanted, depth)
    return keys


def _in_period(query: Query, wanted: Filter) -> list[Filter]:
    if not query.period or query.period.start < 2 * DAY:
        return []
    since, until = clock.iso(query.period.start - DAY), clock.iso(query.period.end + 7 * DAY)
    return [
        wanted._replace(since=max(since, wanted.since), until=min(until, wanted.until or until))
    ]


def _add_neighbours(pool: Pool, strength: Numbers, wanted: Filter) -> list[tuple[int, int]]:
    """Returns the pairs of rows that follow each other in a session."""
    best = np.argsort(-strength, kind="stable")[:SEEDS].tolist()
    seeds = [row for row in best if pool.found[row].session]
    links: list[tuple[int, int]] = []
    for home, index in enumerate(pool.indexes):
        runs = index.around(keys, SPAN, wanted) if (keys := pool.keys(home, seeds)) else []
        pool.add(home, (key for run in runs for key in run))
        for run in runs:
            links += pairwise(pool.rows[home, key] for key in run if (home, key) in pool.rows)
    return links


def _joined(first: Evidence, second: Evidence) -> Evidence:
    pairs: Any = zip(first, second, strict=True)
    columns: list[Any] = [np.concatenate(pair) for pair in pairs]
    return type(first)(*columns)


def _hit(scored: Scored, row: int, score: float, record: Record, source: str) -> Hit:
    weights, meaning = scored.weights, scored.meaning
    matched = tuple(t for t, count in zip(weights, scored.words.counts[row], strict=True) if count)
    coverage = sum(weights[term] for term in matched) / (sum(weights.values()) or 1)
    similarity = round(float(meaning.similarity[row]), 4) if meaning.embedded[row] else None
    evidence = similarity, round(coverage, 4), matched
    about = record.id, record.text, record.kind, record.time
    return Hit(*about, score, record, source, *evidence, vectors=scored.pool.found[row].passages)
