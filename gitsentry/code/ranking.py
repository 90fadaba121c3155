"""Ordering files for a task: a rough pass over all of them, then a close one over the best."""

from collections.abc import Callable, Mapping
from itertools import islice
from typing import NamedTuple

import numpy as np

from gitsentry.code.bags import Scores, best
from gitsentry.code.index import Index
from gitsentry.code.passages import Reading, read_closely
from gitsentry.code.signals import Search, Signals, closer, matching, neighbours, standing
from gitsentry.code.task import Task

CANDIDATES = 30
# Log-odds that a signal adds, for a one-line task and for a long report. See docs/performance.md.
WEIGHTS = {
    "words": (1.0, 1.1),
    "title": (1.2, 1.5),
    "name": (1.5, 1.2),
    "folder": (0.6, 1.6),
    "defines": (1.3, 1.2),
    "commits": (1.4, 1.5),
    "titled": (3.0, 3.0),
    "path": (1.8, 1.0),
    "frame": (2.5, 1.0),
    "sessions": (1.0, 1.0),
    "recent": (1.8, 0.3),
    "source": (0.6, 1.7),
    "test": (-0.7, -0.8),
    "imported": (0.3, 1.2),
    "beside": (0.8, 0.0),
    "area": (0.8, 0.5),
    "passage": (0.4, 0.5),
    "passage title": (0.4, 0.8),
    "heading": (0.3, 1.6),
    "phrase": (1.8, 0.6),
}
_LINE, _REPORT = 10, 30  # different terms; the weights of a text in between are blended


class Ranking(NamedTuple):
    """The candidates, in no order."""

    files: list[int]
    scores: Scores  # they add up to 1
    signals: Signals
    search: Search
    reading: Reading


def rank(
    index: Index,
    task: Task,
    count: int,
    sessions: Mapping[str, float],
    allowed: Callable[[str], bool],
) -> Ranking | None:
    """`sessions` gives paths a signal from outside the code."""
    search, paths, places = Search.of(index, task), index.layout.paths, index.layout.places
    signals = matching(index, search) | {"sessions": np.zeros(len(paths))}
    for path in sessions.keys() & places.keys():
        signals["sessions"][places[path]] = sessions[path]
    matched = (sum(signals.values()) > 0) & index.readable & (index.words.sizes > 0)
    signals |= standing(index) | neighbours(index, signals["words"])
    rough = _weighted(signals, task)
    count = max(count, CANDIDATES)
    ordered = best(np.exp(rough) * matched, count * 10).tolist()
    files = list(islice((file for file in ordered if allowed(paths[file])), count))
    if not files:
        return None
    chosen = np.array(files)
    reading = read_closely(index, files, task, search.wanted, search.rarities)
    close = closer(index, chosen, rough[chosen], reading)
    signals = {name: values[chosen] for name, values in signals.items()} | close
    odds = np.exp(_weighted(signals, task))
    return Ranking(files, odds / odds.sum(), signals, search, reading)


def _weighted(signals: Signals, task: Task) -> Scores:
    length = np.interp(len(task.terms), (_LINE, _REPORT), (0, 1))
    weights = np.array([WEIGHTS[name] for name in signals]) @ (1 - length, length)
    scores: Scores = (np.array(list(signals.values())) * weights[:, None]).sum(axis=0)
    return scores
