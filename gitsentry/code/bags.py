"""A bag of hashes for each file or commit, laid end to end and searched in one pass.

There is no inverted index to keep up to date: a pass over 5,000 files takes a few milliseconds.
"""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Hashes = NDArray[np.uint32]
Places = NDArray[np.intp]
Scores = NDArray[np.float64]
Bytes = bytes | memoryview
MAX_WANTED = 255
_SLOTS = 1 << 20
_BLOCK = 1 << 16  # small enough for the processor's cache
_SATURATION, _LENGTH_WEIGHT = 1.2, 0.75  # BM25's usual k1 and b


class Wanted:
    """Up to `MAX_WANTED` different hashes, each with a weight."""

    def __init__(self, weights: dict[int, float]) -> None:
        kept = sorted(weights, key=weights.__getitem__, reverse=True)[:MAX_WANTED]
        self.hashes = np.array(kept, np.uint32)
        self.weights = np.array([weights[hash] for hash in kept], np.float64)
        self._by_mark = np.array([0, *kept], np.uint32)
        self._table = np.zeros(_SLOTS, np.uint8)
        self._table[self.hashes[::-1] % _SLOTS] = np.arange(len(kept), 0, -1)

    def __len__(self) -> int:
        return len(self.hashes)

    def marks(self, hashes: Hashes) -> NDArray[np.uint8]:
        """For each hash, which wanted one it is, counted from 1; 0 for the others."""
        marks = self._table.take(hashes & (_SLOTS - 1))
        marks[self._by_mark.take(marks) != hashes] = 0
        return marks

    def among(self, hashes: Hashes) -> tuple[Places, Places]:
        """Where in `hashes` a wanted one stands, and which one."""
        slots = np.empty(len(hashes), np.uint8)
        for start in range(0, len(hashes), _BLOCK):
            block = slice(start, start + _BLOCK)
            self._table.take(hashes[block] & (_SLOTS - 1), out=slots[block], mode="wrap")
        at = np.flatnonzero(slots != 0)
        which = slots[at].astype(np.intp) - 1
        same = self.hashes[which] == hashes[at]
        return at[same], which[same]


class Matches(NamedTuple):
    """One entry for each wanted hash in each bag that holds it."""

    bag: Places
    which: Places
    times: Scores

    def holders(self, wanted: Wanted) -> Places:
        return np.bincount(self.which, minlength=len(wanted))


class Bags:
    def __init__(self, hashes: Sequence[Bytes], counts: Iterable[Bytes] = ()) -> None:
        """Without `counts`, each hash counts once."""
        self._hashes, self._counts = b"".join(hashes), b"".join(counts)
        self.hashes = np.frombuffer(self._hashes, np.uint32)
        self.counts = np.frombuffer(self._counts, np.uint16)
        self.sizes = np.fromiter(map(len, hashes), np.intp, len(hashes)) // 4
        self.starts = np.concatenate(([0], np.cumsum(self.sizes)))

    def __len__(self) -> int:
        return len(self.sizes)

    def __getitem__(self, bag: int) -> Hashes:
        return self.hashes[self.starts[bag] : self.starts[bag + 1]]

    def parts(self) -> list[tuple[Bytes, Bytes]]:
        """Each bag's hashes and counts, to make other bags from."""
        hashes, counts = memoryview(self._hashes), memoryview(self._counts)
        edges = self.starts.tolist()
        spans = pairwise(edges)
        return [(hashes[4 * a : 4 * b], counts[2 * a : 2 * b]) for a, b in spans]

    def holding(self, hash: int) -> list[int]:
        at = np.flatnonzero(self.hashes == hash)
        return list(dict.fromkeys((np.searchsorted(self.starts, at, "right") - 1).tolist()))

    def find(self, wanted: Wanted) -> Matches:
        at, which = wanted.among(self.hashes)
        bag = np.repeat(np.arange(len(self)), np.diff(np.searchsorted(at, self.starts)))
        count = self.counts[at].astype(np.float64) if self._counts else np.ones(len(at))
        return Matches(bag, which, count)


def rarity(holders: Places, total: int) -> Scores:
    """BM25's inverse document frequency."""
    return np.log1p((total - holders + 0.5) / (holders + 0.5))


def bm25(matches: Matches, weights: Scores, lengths: Places | Scores, usual: float = 0) -> Scores:
    """Each bag's score. `weights` include the rarity; `usual` is by default the mean length."""
    usual = usual or max(1.0, float(lengths.sum()) / max(1, int(np.count_nonzero(lengths))))
    damping = _SATURATION * (1 - _LENGTH_WEIGHT + _LENGTH_WEIGHT * lengths / usual)
    share = matches.times / (matches.times + damping[matches.bag])
    return total(matches.bag, weights[matches.which] * share, len(lengths))


def total(places: Places, values: Scores, size: int) -> Scores:
    """The sum of the values at each place."""
    return np.bincount(places, values, size).astype(np.float64, copy=False)


def best(scores: Scores, count: int) -> Places:
    """The places of the highest scores above zero, best first."""
    above = np.flatnonzero(scores > 0)
    if len(above) > count:
        above = above[scores[above] >= np.partition(scores[above], -count)[-count]]
    return above[np.argsort(-scores[above], kind="stable")][:count]
