"""How well each candidate's own words and vectors match a query."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from gitsentry.memory.embedding.base import Vectors
from gitsentry.memory.index.base import Candidate
from gitsentry.memory.ranking.query import PREFIX, Query

Numbers: TypeAlias = NDArray[np.float64]
_OPENING = 10  # terms


class Words(NamedTuple):
    """A row for each candidate, and a column for each of the query's terms."""

    counts: Numbers
    abbreviated: Numbers  # only a word that begins it, or that it begins: auth, authentication
    opening: Numbers
    paired: Numbers  # beside the word that it is beside in the query
    lengths: Numbers


class Meaning(NamedTuple):
    embedded: NDArray[np.bool_]
    similarity: Numbers  # of the closest passage
    topic: Numbers  # the same, for the query without its authors' names


def read_words(query: Query, weights: Mapping[str, float], found: Sequence[Candidate]) -> Words:
    columns = {term: column for column, term in enumerate(weights)}
    texts = [candidate.terms for candidate in found]
    lengths = np.array([text.count(" ") + bool(text) for text in texts], np.int64)
    # Only the few words that can match become Python strings: there are thousands of others.
    spots, words = _like(" ".join(filter(None, texts)), columns)
    ends = lengths.cumsum()
    rows = np.searchsorted(ends, spots, side="right")
    places = spots - (ends - lengths)[rows]

    def table(where: NDArray[np.bool_], ids: NDArray[np.int64]) -> Numbers:
        cells = rows[where] * len(columns) + ids[where]
        totals = np.bincount(cells, minlength=len(found) * len(columns))
        return totals.reshape(len(found), len(columns)).astype(float)

    codes = _codes(set(words), columns)
    coded = np.fromiter(map(codes.__getitem__, words), np.int64, len(words))
    short = coded >= len(columns)
    ids = coded - short * len(columns)
    counts, loose = table((ids >= 0) & ~short, ids), table(short, ids)
    follows = np.zeros((len(columns) + 1,) * 2, bool)  # the last row and column stand for -1
    for first, second in pairwise(query.terms):
        if first in columns and second in columns:
            follows[columns[first], columns[second]] = True
    seconds = follows[np.roll(ids, 1), ids] & (places > 0) & (spots == np.roll(spots, 1) + 1)
    return Words(
        counts,
        loose.clip(0, 1) * (counts == 0),
        table((ids >= 0) & (places < _OPENING), ids).clip(0, 1),
        table(seconds, ids).clip(0, 1) / 2 + table(np.roll(seconds, -1), ids).clip(0, 1) / 2,
        lengths.astype(float),
    )


def _like(text: str, terms: Iterable[str]) -> tuple[NDArray[np.intp], list[str]]:
    """The words of `text` that open with the same four bytes as a term, and their positions."""

    def split(raw: bytes) -> tuple[NDArray[np.intp], NDArray[np.intp], NDArray[np.int64]]:
        ends = np.flatnonzero(np.frombuffer(raw + b" ", np.uint8) == ord(" "))
        starts = np.concatenate([[0], ends[:-1] + 1])
        windows = np.ndarray(len(raw) + 1, "<u4", raw + bytes(4), strides=(1,))
        return starts, ends, windows[starts] & ((1 << 8 * np.minimum(ends - starts, 4)) - 1)

    starts, ends, heads = split(raw := text.encode())
    spots = np.flatnonzero(np.isin(heads, split(" ".join(terms).encode())[2]) & (ends > starts))
    spans = zip(starts[spots].tolist(), ends[spots].tolist(), strict=True)
    return spots, [raw[start:end].decode() for start, end in spans]


def _codes(vocabulary: set[str], columns: Mapping[str, int]) -> dict[str, int]:
    """A term's column; past the last column for its abbreviations; otherwise -1."""
    codes = dict.fromkeys(vocabulary, -1)
    by_prefix: dict[str, list[str]] = {}
    for term in filter(can_abbreviate, columns):
        by_prefix.setdefault(term[:PREFIX], []).append(term)
    for word in [word for word in vocabulary if word[:PREFIX] in by_prefix]:
        for term in by_prefix[word[:PREFIX]]:
            if word.startswith(term) or term.startswith(word):
                codes[word] = len(columns) + columns[term]
    return codes | dict(columns)


def can_abbreviate(term: str) -> bool:
    return len(term) >= PREFIX and term.isalpha()


def read_meaning(vectors: "Vectors | None", found: Sequence[Candidate]) -> Meaning:
    """`vectors` holds the query's and its topic's."""
    width = 1 if vectors is None else vectors.shape[1]
    sizes = np.array([len(candidate.passages) // width for candidate in found], np.int64)
    embedded = sizes > 0
    closest = np.zeros((len(found), 2))
    if vectors is not None and embedded.any():
        packed = np.frombuffer(b"".join(candidate.passages for candidate in found), np.int8)
        passages = packed.reshape(-1, width).astype(np.float32)
        passages /= np.sqrt(np.einsum("ij,ij->i", passages, passages))[:, None].clip(1)
        starts = (sizes.cumsum() - sizes)[embedded]
        # einsum, not @: BLAS would wake a pool of threads for this little.
        closest[embedded] = np.maximum.reduceat(np.einsum("ij,kj->ik", passages, vectors), starts)
    return Meaning(embedded, closest[:, 0], closest[:, 1])
