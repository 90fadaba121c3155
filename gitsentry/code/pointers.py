"""The few files that can be named unasked, when a task points to them plainly."""

import re
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from gitsentry.base.text import some
from gitsentry.code.files import TooManyFiles
from gitsentry.code.index import Index, stored, unindexed, with_current
from gitsentry.code.locate import Located, locate
from gitsentry.code.symbol import symbol
from gitsentry.project import Project

MOST = 3
_WAITED_FOR = 1000  # files
_RUNNER_UP = 0.25  # of the best file's score
_ASKED_FOR = re.compile(
    r"\b(?:where(?: is| are|'s)(?: the)?(?: function| method| class)? `?([\w.]{1,100}\w)[`()]*"
    r"(?: function| method| class)? (?:called|used|defined|implemented|referenced)"
    r"|(?:(?:who|what) (?:calls|uses)|where do (?:we|i) (?:call|use|define)"
    r"|(?:callers|uses|usages|definition) of) `?(\w[\w.]{0,100}\w))",
    re.IGNORECASE,
)


class Pointer(NamedTuple):
    path: str
    text: str


def pointers_if_ready(
    project: Project, text: str, allowed: Callable[[str], bool], *, wait: bool
) -> list[Pointer] | None:
    """None if the index has yet to be built. With `wait`, a small gap in it is filled."""
    if wait and unindexed(project)[0] <= _WAITED_FOR:
        with suppress(TooManyFiles):
            return with_current(project, lambda index: pointers(index, text, allowed))
    return pointers(index, text, allowed) if (index := stored(project)) else None


def pointers(index: Index, text: str, allowed: Callable[[str], bool]) -> list[Pointer]:
    """Best first; usually none."""
    if (asked := _ASKED_FOR.search(text)) and (uses := _uses(index, asked[1] or asked[2], allowed)):
        return uses
    found = locate(index, text, MOST, allowed=allowed)
    if not found or not is_confident(found[0]):
        return []
    near = (hit for hit in found if hit.score >= found[0].score * _RUNNER_UP)
    # A file that the task itself names is news only with its symbols or tests.
    return [_pointer(hit) for hit in near if hit.symbols or hit.tests or hit.path not in text]


def is_confident(best: Located) -> bool:
    """Words alone must match closely, since talk about work also resembles some file."""
    signals = best.signals
    if max(signals["titled"], signals["path"], signals["frame"]) > 0.9:
        return best.score > 0.4
    if signals["defines"] > 0.8:
        return best.score > (0.3 if best.coverage > 0.4 else 0.6)
    return best.score > 0.5 and best.coverage > 0.5 and best.terms >= 4 and signals["source"] > 0


def _pointer(hit: Located) -> Pointer:
    parts = [", ".join(f"{place.name}:{place.line}" for place in hit.symbols), *hit.reasons[:1]]
    parts += [f"tested in {test}" for test in hit.tests[:1]]
    return Pointer(hit.path, "; ".join(filter(None, parts)))


def _uses(index: Index, name: str, allowed: Callable[[str], bool]) -> list[Pointer]:
    found = symbol(index, name)
    definitions = [entry for entry in found.definitions if allowed(entry.path)]
    if not 0 < len(definitions) <= MOST:
        return []
    places = [
        f"{use.path}:{use.line}{' (by name only)' if use.by_name else ''}"
        for use in found.references
        if use.kind != "import" and allowed(use.path)
    ]
    texts = [f"defines {entry.name} at line {entry.line}" for entry in definitions]
    texts[-1] += f"; it is used at {some(places, 4)}" if places else "; no use was found"
    return [Pointer(entry.path, text) for entry, text in zip(definitions, texts, strict=True)]
