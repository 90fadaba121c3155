"""What a query asks for."""

import re
from collections import Counter
from math import log
from typing import NamedTuple

from gitsentry.base.english import ASKS_KINDS, ASKS_LATEST
from gitsentry.base.words import terms
from gitsentry.memory.index.base import Statistics
from gitsentry.memory.ranking.periods import Period, period_in

MAX_CHARS = 8000
MAX_TERMS = 48
PREFIX = 4  # letters that a word and its abbreviation share, at least


class Query(NamedTuple):
    text: str
    terms: list[str]
    period: Period | None
    kinds: frozenset[str]
    asks_latest: bool


def parse(text: str, now: float) -> Query:
    text = " ".join(text[:MAX_CHARS].split())
    lower = text.lower()
    hashes = [word[:7] for word in re.findall(r"\b[0-9a-f]{8,64}\b", lower)]
    return Query(
        text,
        terms(text) + hashes,
        period_in(lower, now),
        frozenset(k for cue, kinds in ASKS_KINDS.items() if re.search(cue, lower) for k in kinds),
        bool(re.search(ASKS_LATEST, lower)),
    )


def weigh(query: Query, statistics: Statistics) -> dict[str, float]:
    """Each term's inverse document frequency. A long query keeps its rarest known terms."""
    count, frequencies = statistics.documents, statistics.frequencies
    weights = {}
    for term, repeats in Counter(query.terms).items():
        holders = min(frequencies.get(term, 0), count)
        weights[term] = log(1 + (count - holders + 0.5) / (holders + 0.5)) * (1 + log(repeats))
    kept = sorted(weights, key=lambda term: (term not in frequencies, -weights[term]))
    return {term: weights[term] for term in kept[:MAX_TERMS]}


def named_authors(query: Query, authors: set[str]) -> dict[str, str]:
    """Author -> the words by which the query names them: their whole name, or its first."""
    if len(authors) < 2:
        return {}
    words = " {} ".format(" ".join(re.findall(r"\w+", query.text.casefold())))
    named = {}
    for author in authors:
        parts = re.findall(r"\w+", author.casefold())
        for name in (" ".join(parts), *parts[:1]):
            if len(name) > 1 and f" {name} " in words and terms(name):
                named[author] = name
                break
    return named


def without_names(query: Query, names: set[str]) -> str:
    """A name pulls a query's vector towards every record that mentions it."""
    pattern = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    return re.sub(rf"(?i)\b({pattern})\b(['\u2019]s)?", "", query.text)
