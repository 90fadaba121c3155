"""A close reading of the likeliest files: which definition matches, and which phrases."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gitsentry.code.bags import Matches, Places, Scores, Wanted, bm25, total
from gitsentry.code.index import Index
from gitsentry.code.parse import SCOPES, Definition, decode_definitions
from gitsentry.code.store import Store
from gitsentry.code.task import Task

_USUAL_LENGTH = 120  # terms in a definition
_REMEMBERED = 200  # files
_LOOSE_LINES = 40  # lines outside any definition are read in runs of this many


class Reading(NamedTuple):
    """A passage is a definition without those inside it, or a run of other lines."""

    definitions: list[Definition | None]  # for each passage
    starts: Places  # each file's first passage, and the end
    words: Scores  # for each passage
    title: Scores  # the same, for the terms of the title
    heading: Scores  # the same, for the line that names it
    phrases: Scores  # for each file

    def best(self, scores: Scores) -> Scores:
        """For each file, the score of its best passage."""
        return np.maximum.reduceat(scores, self.starts[:-1])


class _Text(NamedTuple):
    """One file, term by term."""

    places: NDArray[np.uint16]  # in the file's bag
    passages: NDArray[np.int32]  # twice the passage's number, and one more on a heading
    lengths: Scores  # for each passage
    definitions: list[Definition | None]


def read_closely(
    index: Index, files: list[int], task: Task, wanted: Wanted, rarities: Scores
) -> Reading:
    texts = [_text(index.store, index.keys[file]) for file in files]
    starts = np.cumsum([0, *(len(text.lengths) for text in texts)])
    asked = wanted.marks(task.sequence)
    asked_triples = set(_triples(np.flatnonzero(asked), asked[asked != 0]).tolist())
    hits, phrases = [], []
    for file, text, start in zip(files, texts, starts.tolist(), strict=False):
        marks = wanted.marks(index.words[file]).take(text.places)
        at = np.flatnonzero(marks != 0)
        marks = marks[at]
        hits.append((text.passages[at] + 2 * start) << 8 | (marks - 1))
        shared = asked_triples.intersection(_triples(at, marks).tolist())
        terms = [(triple >> shift & 0xFF) - 1 for triple in shared for shift in (0, 8, 16)]
        phrases.append(rarities[terms].sum())
    found = np.concatenate(hits)
    pairs, counts = np.unique(found & ~0x100, return_counts=True)
    matches = Matches(pairs >> 9, pairs & 0xFF, counts.astype(np.float64))
    lengths = np.concatenate([text.lengths for text in texts])
    weights, in_title = wanted.weights * rarities, np.isin(wanted.hashes, list(task.title))
    headings = np.unique(found[found & 0x100 != 0], return_counts=True)[0]
    return Reading(
        [definition for text in texts for definition in text.definitions],
        starts,
        bm25(matches, weights, lengths, _USUAL_LENGTH),
        bm25(matches, rarities * in_title, lengths, _USUAL_LENGTH),
        total(headings >> 9, weights[headings & 0xFF], len(lengths)),
        np.array(phrases),
    )


def _text(store: Store, key: str) -> _Text:
    try:
        return _stored_text(store, key)
    except KeyError:  # edited again while it was read, or dropped by another worktree's upkeep
        return _Text(np.zeros(0, np.uint16), np.zeros(0, np.int32), np.zeros(1), [None])


@lru_cache(maxsize=_REMEMBERED)
def _stored_text(store: Store, key: str) -> _Text:
    places = np.frombuffer(store.rows("words", "sequence", [key])[key][1], np.uint16)
    definitions = decode_definitions(store.rows("symbols", "definitions", [key])[key][1])
    own = [found for found in definitions if found.kind not in SCOPES]
    widths = np.diff(np.flatnonzero(places == 0), prepend=-1)  # of each line, with its end
    passages = np.arange(len(widths), dtype=np.int32) // _LOOSE_LINES + len(own)
    for number, found in enumerate(own):
        passages[found.line - 1 : found.end] = number
    loose = len(widths) // _LOOSE_LINES + 1
    lengths = total(passages.astype(np.intp), widths - 1.0, len(own) + loose)
    passages *= 2
    passages[[found.line - 1 for found in own if found.line <= len(widths)]] |= 1
    return _Text(places, np.repeat(passages, widths), lengths, [*own, *[None] * loose])


def _triples(at: Places, marks: NDArray[np.uint8]) -> NDArray[np.int32]:
    """Each run of three wanted terms, as one number."""
    wide = marks.astype(np.int32)
    triples: NDArray[np.int32] = wide[:-2] << 16 | wide[1:-1] << 8 | wide[2:]
    return triples.compress(at[2:] - at[:-2] == 2)
