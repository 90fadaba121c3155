"""One result of a search."""

from typing import Any, NamedTuple

from gitsentry.brain.record import Record
from gitsentry.memory.passage import passage


class Hit(NamedTuple):
    """`score` orders the hits of one search. `similarity` and `coverage` are absolute."""

    id: str
    text: str
    kind: str
    time: str
    score: float
    record: Record
    source: str  # "project", "global", or a repository's name in the team index
    similarity: float | None  # cosine; None when the record or the query has no vector
    coverage: float  # the share of the query's terms that it holds, rare ones counting more
    matched: tuple[str, ...]
    stale: str = ""  # why the files that it is about no longer bear it out
    useful: float = 0  # from -1 to 1, by its ratings
    vectors: bytes = b""  # of its passages, as `index.base.quantize` packs them

    @property
    def passage(self) -> str:
        """One line of it: the part that matched."""
        return passage(self.text, self.matched)

    def as_json(self) -> dict[str, Any]:
        shown = ("score", "source", "similarity", "coverage", "stale", "passage")
        return self.record.as_json() | {name: getattr(self, name) for name in shown}
