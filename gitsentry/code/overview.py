"""A map of the repository within a budget: its folders, then its most used files and symbols."""

from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from gitsentry.base.text import plural
from gitsentry.code.bags import Scores, best, total
from gitsentry.code.index import Index
from gitsentry.code.names import name_hash
from gitsentry.code.parse import SCOPES, Definition

CHARS_A_TOKEN = 3.5  # names and paths are denser than prose
_SYMBOLS = 6  # of each file
_FOLDER_SHARE = 0.2  # of the budget
_MAX_FILES = 1000


class Entry(NamedTuple):
    path: str
    score: float
    symbols: list[str]


class Overview(NamedTuple):
    text: str
    entries: list[Entry]  # best first


def overview(index: Index, max_tokens: int, allowed: Callable[[str], bool]) -> Overview:
    room = int(max_tokens * CHARS_A_TOKEN)
    paths = index.layout.paths
    lines = [_folders(list(filter(allowed, paths)), int(room * _FOLDER_SHARE))]
    room -= len(lines[0]) + 1
    weights, scores = _importance(index)
    files = [file for file in best(scores, _MAX_FILES).tolist() if allowed(paths[file])]
    entries = []
    for file, definitions in index.lists("definitions", files[: room // 20]).items():
        names = _most_used(definitions, weights)
        entry = Entry(paths[file], round(float(scores[file] / scores.max()), 3), names)
        if (room := room - len(_line(entry)) - 1) < 0:
            break
        entries.append(entry)
    return Overview("\n".join([*lines, *map(_line, sorted(entries))]), entries)


def _line(entry: Entry) -> str:
    return f"{entry.path}: {', '.join(entry.symbols)}" if entry.symbols else entry.path


def _folders(paths: list[str], room: int) -> str:
    """The fullest folders; one that holds over a third of the files is shown by its parts."""
    counts = Counter(
        "/".join(parts[:depth])
        for parts in (path.split("/") for path in paths)
        for depth in range(1, min(len(parts), 8))
    )
    split = {""} | {name for name, count in counts.items() if count > max(30, len(paths) / 3)}
    split &= {name.rpartition("/")[0] for name in counts}
    text, separator = plural(len(paths), "file"), ": "
    for name, count in counts.most_common():
        if name not in split and name.rpartition("/")[0] in split:
            if len(longer := f"{text}{separator}{name}/ {count:,}") > room:
                return f"{text}{separator}…"
            text, separator = longer, ", "
    return text


def _importance(index: Index) -> tuple[Callable[[str], float], Scores]:
    """A name weighs by the files that use it, and a file by its importers and its changes."""
    names, definers = np.unique(index.defined.hashes, return_counts=True)
    used = np.sort(index.used.hashes)
    users = np.searchsorted(used, names, "right") - np.searchsorted(used, names)
    shares = users / definers**2

    def weight(name: str) -> float:
        plain = name.isalpha() and name.islower()  # probably also the name of local variables
        at = np.searchsorted(names, np.uint32(name_hash(name)))
        return float(shares[at]) * (0.1 if plain else 1) * (0.1 if name[0] == "_" else 1)

    is_source = index.layout.is_source
    targets, votes = list[int](), list[float]()
    for imported in index.imports(np.flatnonzero(is_source).tolist()).values():
        targets += imported
        votes += [len(imported) ** -0.5 for _ in imported]
    importers = total(np.array(targets, np.intp), np.array(votes, np.float64), len(index.files))
    scores = np.log1p(importers) + np.log1p(index.history.changes) / 2
    scores += np.log1p(index.defined.sizes) / 2 + 0.1
    return weight, scores * np.where(is_source, 1, 0.1) * index.readable


def _most_used(definitions: list[Definition], weight: Callable[[str], float]) -> list[str]:
    own = [found for found in definitions if found.kind not in SCOPES and found.name]
    weights = {
        found.full_name: weight(found.name)
        * (0.2 if found.owner or found.kind == "variable" else 1)
        for found in own
        if found.name != found.owner
    }
    return sorted(weights, key=weights.__getitem__, reverse=True)[:_SYMBOLS]
