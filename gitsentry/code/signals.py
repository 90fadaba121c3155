"""The evidence that a file is what a task is about. Each signal lies between 0 and 1."""

from typing import NamedTuple

import numpy as np

from gitsentry.code.bags import Bags, Matches, Places, Scores, Wanted, best, bm25, rarity, total
from gitsentry.code.index import Index
from gitsentry.code.names import name_hash
from gitsentry.code.passages import Reading
from gitsentry.code.task import Task

_SIMILAR_COMMITS = 30
_SEEDS = 5
Signals = dict[str, Scores]


class Search(NamedTuple):
    """A task, matched against every file's words."""

    task: Task
    wanted: Wanted
    rarities: Scores
    found: Matches
    commits: Scores  # how similar each commit's message is

    @classmethod
    def of(cls, index: Index, task: Task) -> "Search":
        wanted = Wanted(task.terms)
        found = index.words.find(wanted)
        rarities = rarity(found.holders(wanted), len(index.files))
        return cls(task, wanted, rarities, found, _similar_commits(index, wanted))


def matching(index: Index, search: Search) -> Signals:
    """For every file, what ties it to the task."""
    task, wanted, rarities, found, commits = search
    weights, in_title = wanted.weights * rarities, np.isin(wanted.hashes, list(task.title))
    return {
        "words": _scaled(bm25(found, weights, index.lengths)),
        "title": _scaled(bm25(found, rarities * in_title, index.lengths)),
        "name": _scaled(_path_words(index.layout.name_words, wanted, rarities)),
        "folder": _scaled(_path_words(index.layout.folder_words, wanted, rarities)),
        "defines": _scaled(_defines(index, task), 1),
        "commits": _scaled(index.history.to_files(commits)),
        **_mentions(index, task),
    }


def standing(index: Index) -> Signals:
    """For every file, how likely any task is to be about it."""
    return {
        "recent": np.maximum(_scaled(np.log1p(index.history.recent), 1), index.edited),
        "source": index.layout.is_source * 1.0,
        "test": index.layout.is_test * 1.0,
    }


def neighbours(index: Index, words: Scores) -> Signals:
    """The files that match best by words vouch for what they import and change with."""
    imported, beside = np.zeros((2, len(index.files)))
    for seed, targets in index.imports(best(words, _SEEDS).tolist()).items():
        imported[list(targets)] += words[seed] / np.sqrt(len(targets) + 1)
        beside += words[seed] * index.history.beside(seed)
    return {"imported": _scaled(imported, 1), "beside": _scaled(beside, 1)}


def closer(index: Index, files: Places, rough: Scores, reading: Reading) -> Signals:
    """For the candidates, what their folders and passages add."""
    folders = index.layout.folders[files]
    return {
        "area": _scaled(total(folders, np.exp(rough / 2), 0))[folders],
        "passage": _scaled(reading.best(reading.words)),
        "passage title": _scaled(reading.best(reading.title)),
        "heading": _scaled(reading.best(reading.heading)),
        "phrase": _scaled(reading.phrases, 20),
    }


def _scaled(scores: Scores, least: float = 1e-9) -> Scores:
    """Against the best, or against `least` where even the best is weak."""
    return scores / max(least, float(scores.max(initial=0)))


def _path_words(bags: Bags, wanted: Wanted, rarities: Scores) -> Scores:
    found = bags.find(wanted)
    weights = wanted.weights * np.sqrt(rarities * rarity(found.holders(wanted), len(bags)))
    return total(found.bag, weights[found.which], len(bags)) / np.sqrt(np.maximum(bags.sizes, 1))


def _defines(index: Index, task: Task) -> Scores:
    """A name counts for less the more files define it, and the more use it."""
    wanted = Wanted({name_hash(name): weight for name, weight in task.names.items()})
    found = index.defined.find(wanted)
    users = index.used.find(wanted).holders(wanted)
    weights = wanted.weights * rarity(users, len(index.files)) / np.log(len(index.files) + 2)
    weights /= np.sqrt(np.maximum(found.holders(wanted), 1))
    return np.sqrt(total(found.bag, weights[found.which] ** 2, len(index.files)))


def _similar_commits(index: Index, wanted: Wanted) -> Scores:
    messages = index.history.messages
    found = messages.find(wanted)
    weights = wanted.weights * rarity(found.holders(wanted), len(messages))
    scores = _scaled(bm25(found, weights, messages.sizes))
    kept = np.zeros(len(scores))
    nearest = best(scores, _SIMILAR_COMMITS)
    kept[nearest] = scores[nearest] ** 3
    return kept


def _mentions(index: Index, task: Task) -> Signals:
    named, frames = np.zeros((2, len(index.files)))
    titled = _modules(index, task)
    depth = 0  # frames outside the repository do not count
    for mention in task.paths:
        files, agreeing = index.layout.named(mention.path)
        parts = mention.path.replace("\\", "/").count("/") + 1
        for file in files[:10]:
            # Another package's utils.py is not ours, though the last part agrees.
            whole = agreeing > 1 or parts == 1 or "/" not in index.files[file].path
            certainty = (1 if whole else 0.25) / len(files)
            if mention.path in task.headline or (task.is_trace and mention.line and not depth):
                titled[file] = max(titled[file], certainty)
            if mention.line:
                frames[file] = max(frames[file], certainty / (1 + depth) ** 0.5)
            else:
                named[file] = max(named[file], certainty)
        depth += bool(files and mention.line)
    return {"titled": titled, "path": named, "frame": frames}


def _modules(index: Index, task: Task) -> Scores:
    scores = np.zeros(len(index.files))
    for parts in task.dotted:
        files, agreeing = index.layout.modules(parts)
        if agreeing > 1:
            scores[files] = np.maximum(scores[files], 1 / len(files))
    return scores
