"""The files and symbols that a task is about, each with its reasons and its tests."""

from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

import numpy as np

from gitsentry.base.errors import SentryError
from gitsentry.base.text import some
from gitsentry.code.bags import Hashes, best
from gitsentry.code.index import Index
from gitsentry.code.names import name_hash
from gitsentry.code.parse import Definition
from gitsentry.code.ranking import Ranking, rank
from gitsentry.code.signals import Search
from gitsentry.code.task import Task, read_task

MAX_RESULTS = 200
_SYMBOLS, _TESTS, _WORDS = 3, 3, 4
_TELLING = 0.5  # a signal from here on is given as a reason
_OFTEN = 0.35  # as `History.beside` counts; a single shared commit stays below it
_PLAIN = {
    "phrase": "holds a phrase of the task",
    "name": "its name matches",
    "sessions": "similar past work touched it",
    "imported": "imported by other matches",
    "beside": "changes together with other matches",
}


class Place(NamedTuple):
    name: str
    line: int
    end: int


class Located(NamedTuple):
    path: str
    score: float  # its share of all candidates' odds
    symbols: list[Place]
    reasons: list[str]
    tests: list[str]
    signals: dict[str, float]
    terms: int  # of the task, that it holds
    coverage: float  # their share of the task, rare ones counting more


def locate(
    index: Index,
    text: str,
    limit: int = 10,
    *,
    sessions: Mapping[str, float] | None = None,
    allowed: Callable[[str], bool] = lambda path: True,
) -> list[Located]:
    """Best first. `sessions` says, from 0 to 1, how much similar past work touched each path."""
    if not 1 <= limit <= MAX_RESULTS:
        raise SentryError(f"locate returns from 1 to {MAX_RESULTS} files, not {limit:,}")
    task = read_task(text)
    if not (ranking := rank(index, task, limit, sessions or {}, allowed)):
        return []
    search, found = ranking.search, []
    weights = search.wanted.weights * search.rarities
    for at in best(ranking.scores, limit).tolist():
        file = ranking.files[at]
        signals = {name: float(values[at]) for name, values in ranking.signals.items()}
        lines = _frame_lines(index, task, file) if signals["frame"] else []
        symbols = _symbols(ranking, at, lines)
        marks = search.wanted.marks(index.words[file])
        held = marks[marks != 0] - 1
        words = _spelled(task, search.wanted.hashes[held[np.argsort(-weights[held])]])
        reasons = [
            *_named(task, signals, symbols, lines),
            *_matched(index, search, file, signals, words),
        ]
        tests = [path for path in _tests(index, file, symbols) if allowed(path)][:_TESTS]
        places = [Place(symbol.full_name, symbol.line, symbol.end) for symbol in symbols]
        score = float(f"{ranking.scores[at]:.3g}")
        coverage = float(weights[held].sum() / weights.sum()) if len(held) else 0
        path = index.files[file].path
        found.append(Located(path, score, places, reasons, tests, signals, len(held), coverage))
    return found


def _frame_lines(index: Index, task: Task, file: int) -> list[int]:
    """Innermost first."""
    name = index.files[file].path.rpartition("/")[2]
    frames = (frame for frame in task.paths if frame.line and frame.path.endswith(name))
    return [*dict.fromkeys(f.line for f in frames if file in index.layout.named(f.path)[0])]


def _symbols(ranking: Ranking, at: int, lines: list[int]) -> list[Definition]:
    """Those that the frames are in, then those that the task names or that match its words."""
    reading, names = ranking.reading, ranking.search.task.names
    own = slice(reading.starts[at], reading.starts[at + 1])
    definitions = [found for found in reading.definitions[own] if found]
    scores = (reading.words[own] + reading.heading[own])[: len(definitions)]
    scores /= max(scores.max(initial=0), 1e-9)
    scores += np.minimum([names.get(found.name, 0) for found in definitions], 1)
    framed = [
        around[-1]
        for line in lines[:_SYMBOLS]
        if (around := [found for found in definitions if found.line <= line <= found.end])
    ]
    good = best(scores * (scores >= scores.max(initial=0) * 0.4), _SYMBOLS).tolist()
    return [*dict.fromkeys([*framed, *(definitions[place] for place in good)])][:_SYMBOLS]


def _named(
    task: Task, signals: dict[str, float], symbols: list[Definition], lines: list[int]
) -> Iterator[str]:
    if lines:
        yield f"the task points at line {some([str(line) for line in lines], 3)}"
    elif signals["path"] or signals["titled"]:
        yield "the task names it"
    if named := [*dict.fromkeys(found.name for found in symbols if found.name in task.names)]:
        yield f"defines {some(named)}"


def _matched(
    index: Index, search: Search, file: int, signals: dict[str, float], words: list[str]
) -> Iterator[str]:
    """Where the file holds no word of the task, a weak signal is the reason."""
    least = _TELLING if words else 1e-9
    if words:
        yield f"holds {', '.join(words)}"
    if signals["commits"] >= least:
        own = index.history.commits[index.history.files == file]
        similar = index.history.ids[own[search.commits[own].argmax()]]
        yield f"changed by the similar commit {similar[:10]}"
    yield from (reason for name, reason in _PLAIN.items() if signals[name] >= least)
    if not words and signals["folder"]:
        yield "its folder matches"


def _spelled(task: Task, terms: Hashes) -> list[str]:
    words = (task.spellings.get(term) for term in terms.tolist())
    return [*dict.fromkeys(filter(None, words))][:_WORDS]


def _tests(index: Index, file: int, symbols: list[Definition]) -> list[str]:
    """Those named after it, then those that change with it, or else those that use its symbol."""
    layout = index.layout
    if not layout.is_source[file]:
        return []
    together = index.history.beside(file) * layout.is_test * (index.defined.sizes > 0)
    tests = layout.tests_named_for(file) + best(together * (together >= _OFTEN), _TESTS).tolist()
    if not tests and symbols:
        users = index.used.holding(name_hash(symbols[0].name))
        testing = [user for user in users if layout.is_test[user]][:20]
        tests = [test for test, imported in index.imports(testing).items() if file in imported]
    return [layout.paths[test] for test in dict.fromkeys(tests)]
