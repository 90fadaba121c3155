"""A record's score: a weighted sum of signals, each a pure function of the evidence."""

from collections.abc import Collection, Sequence
from contextlib import suppress

import numpy as np

from gitsentry.base import clock
from gitsentry.memory.index.base import Candidate
from gitsentry.memory.ranking.evidence import Meaning, Numbers, Words
from gitsentry.memory.ranking.query import Query

WEIGHTS = {
    # The record's words
    "bm25": 3.5,
    "coverage": 2.0,
    "abbreviation": 2.3,
    "phrase": 1.5,
    "opening": 0.5,
    # Its meaning
    "similarity": 3.5,
    "topic": 5.0,
    # Its agent session. These only draw a record towards better ones, so that one that was
    # written outside any session competes on equal terms.
    "before_1": 0.9,
    "after_1": 0.5,
    "answers": 1.5,
    "completed": 1.8,
    "session": 2.0,
    # What the query asks for besides its subject
    "author": 3.0,
    "period": 5.0,
    "kind": 2.0,
    "latest": 1.5,
    "dated": 0.6,
}
_K1, _B = 1.5, 0.9
_ABBREVIATED = 0.7  # of an occurrence


def own_signals(words: Words, meaning: Meaning, idf: Numbers, average: float) -> dict[str, Numbers]:
    relative = (words.lengths + 1) / (average + 1)
    counts = words.counts + _ABBREVIATED * words.abbreviated
    saturated = counts / (counts + _K1 * (1 - _B + _B * relative)[:, None])
    bm25 = _scaled(saturated @ idf)
    scale = _best_coverage(words, idf)
    return {
        "bm25": bm25,
        "coverage": (words.counts > 0) @ idf / scale,
        "abbreviation": words.abbreviated @ idf / scale,
        "phrase": words.paired @ idf / scale,
        "opening": words.opening @ idf / scale,
        "similarity": _filled(meaning.similarity, meaning, bm25),
        "topic": _filled(meaning.topic, meaning, bm25),
    }


def strength(own: dict[str, Numbers]) -> Numbers:
    """A rough score from the record alone."""
    return own["bm25"] + own["similarity"] + own["topic"]


def session_signals(
    found: Sequence[Candidate],
    sessions: Sequence[int],
    links: Sequence[tuple[int, int]],
    words: Words,
    idf: Numbers,
    own: Numbers,
) -> dict[str, Numbers]:
    """`sessions` numbers each candidate's session; `links` pairs each row with the next in it."""
    before, after = np.arange(len(found)), np.arange(len(found))
    for earlier, later in links:
        before[later], after[earlier] = earlier, later
    best = np.full(max(sessions) + 1, -np.inf)
    np.maximum.at(best, sessions, own)
    present = words.counts + words.abbreviated > 0
    nearby = present[[before[before], before, after, after[after]]].any(axis=0)
    asks = np.array([candidate.asks for candidate in found])

    def lift(other: Numbers) -> Numbers:
        return np.maximum(other - own, 0)

    return {
        "before_1": lift(own[before]),
        "after_1": lift(own[after]),
        "answers": lift(own[before]) * asks[before],
        "completed": (nearby & ~present) @ idf / _best_coverage(words, idf),
        "session": lift(best[list(sessions)]),
    }


def intent_signals(
    query: Query, found: Sequence[Candidate], authors: Collection[str], own: Numbers
) -> dict[str, Numbers]:
    signals = {
        "author": np.array([candidate.author in authors for candidate in found], float),
        "kind": np.array([candidate.kind in query.kinds for candidate in found], float),
        "dated": np.array([candidate.dated for candidate in found], float),
        "period": np.zeros(len(found)),
        "latest": np.zeros(len(found)),
    }
    if query.period:
        for row, candidate in enumerate(found):
            with suppress(ValueError):
                signals["period"][row] = query.period.nearness(clock.epoch(candidate.time))
    if query.asks_latest:
        relevant = np.flatnonzero(own >= 0.6 * own.max()).tolist()
        relevant.sort(key=lambda row: (found[row].time, found[row].clock), reverse=True)
        signals["latest"][relevant] = 1 / np.arange(1, len(relevant) + 1)
    return signals


def score(signals: dict[str, Numbers]) -> Numbers:
    total: Numbers = np.sum([WEIGHTS[name] * values for name, values in signals.items()], axis=0)
    return total


def _scaled(values: Numbers) -> Numbers:
    return values / max(float(values.max()), 1e-9)


def _best_coverage(words: Words, idf: Numbers) -> float:
    return max(float(((words.counts + words.abbreviated > 0) @ idf).max()), 1e-9)


def _filled(values: Numbers, meaning: Meaning, bm25: Numbers) -> Numbers:
    """A record that has no vector yet is taken to match in meaning as well as it does in words."""
    if meaning.embedded.all() or not meaning.embedded.any():
        return values
    known = values[meaning.embedded]
    return np.where(meaning.embedded, values, known.mean() + bm25 * (known.max() - known.mean()))
