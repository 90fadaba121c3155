"""From bytes to the secrets in them."""

from collections.abc import Iterable
from functools import partial

from gitsentry.detect import exact, matcher
from gitsentry.detect.rules.formats import FORMATS
from gitsentry.detect.rules.phrases import PHRASES
from gitsentry.detect.rules.triggers import TRIGGERS
from gitsentry.detect.source import BUILT_IN, Hit, Rules, Source

_DETECTORS, _FORMAT_RULES = tuple(TRIGGERS), tuple(FORMATS)
_DEEPEST = 2  # encodings inside one another


def find(data: bytes, path: str = "", depth: int = 0, rules: Rules = BUILT_IN) -> list[Hit]:
    """The secrets in `data`, in order, none overlapping. `path` hints at the kind of text."""
    places: dict[int, list[int]] = {}
    for id, offset in matcher.places(data):
        places.setdefault(id, []).append(offset)
    if not places and rules == BUILT_IN:
        return []
    source = Source(data, path, partial(find, depth=depth + 1) if depth < _DEEPEST else None)
    hits = [hit for id in sorted(places, key=_rank) for hit in _confirm(source, id, places[id])]
    hits += exact.find(source.text, rules.known)
    if rules.patterns:
        from gitsentry.detect import custom

        hits[:0] = custom.find(data, rules.patterns)
    return _distinct(hits)


def _rank(id: int) -> tuple[bool, bool, int]:
    """A format names a secret better than its surroundings do."""
    return id < matcher.FIRST_FORMAT, id < matcher.FIRST_PHRASE, id


def _confirm(source: Source, id: int, offsets: list[int]) -> Iterable[Hit]:
    offsets.sort()
    if id >= matcher.FIRST_FORMAT:
        from gitsentry.detect.detectors import tokens

        return tokens.confirm(source, _FORMAT_RULES[id - matcher.FIRST_FORMAT], offsets)
    if id >= matcher.FIRST_PHRASE:
        from gitsentry.detect.detectors import phrases

        return phrases.confirm(source, PHRASES[id - matcher.FIRST_PHRASE], offsets)
    from gitsentry.detect.detectors.table import DETECTORS

    return DETECTORS[_DETECTORS[id]](source, offsets)


def _distinct(hits: list[Hit]) -> list[Hit]:
    """Join those that overlap. The one that comes first in `hits` names the result."""
    joined: list[tuple[int, Hit]] = []
    for rank, hit in sorted(enumerate(hits), key=lambda ranked: ranked[1].start):
        if joined and hit.start < joined[-1][1].end:
            last = joined[-1][1]
            rank, best = min((rank, hit), joined[-1])
            joined[-1] = rank, best._replace(start=last.start, end=max(last.end, hit.end))
        else:
            joined.append((rank, hit))
    return [hit for _, hit in joined]
