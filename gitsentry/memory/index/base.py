"""What an index must do. It finds candidates; the order comes from `ranking`."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Protocol

from gitsentry.brain.record import Record
from gitsentry.memory.embedding.base import Vectors
from gitsentry.memory.index.document import Changes
from gitsentry.memory.index.filters import Filter


class Cursor(NamedTuple):
    """How far an index has followed a catalog."""

    generation: str = ""
    arrival: int = 0


class Statistics(NamedTuple):
    documents: int
    length: int  # of all of them, in terms
    frequencies: dict[str, int]  # how many hold each term that any holds


class Candidate(NamedTuple):
    key: int
    kind: str
    time: str
    clock: int
    session: str
    author: str
    asks: int
    dated: int
    terms: str
    passages: bytes  # int8 vectors, end to end; empty until it is embedded


class Found(NamedTuple):
    record: Record
    source: str


class Index(Protocol):
    """Keys are the index's own. One may vanish between two calls, and is then left out."""

    def cursor(self) -> Cursor: ...

    def apply(self, changes: Changes, before: Cursor, after: Cursor) -> None:
        """All or nothing; nothing if another process has moved the cursor from `before`."""

    def statistics(self, terms: Sequence[str]) -> Statistics: ...

    def matching(
        self, needed: Sequence[str], weights: Mapping[str, float], wanted: Filter, limit: int
    ) -> list[int]:
        """Of the records with any `needed` term, those that match all of `weights` best."""

    def starting_with(self, prefixes: Sequence[str], wanted: Filter, limit: int) -> list[int]: ...

    def nearest(self, model: str, vector: Vectors, wanted: Filter, limit: int) -> list[int]: ...

    def around(self, keys: Sequence[int], span: int, wanted: Filter) -> list[list[int]]:
        """For each key, a run of its agent session in order: it, and `span` on either side."""

    def candidates(self, keys: Sequence[int], model: str) -> list[Candidate]: ...

    def records(self, keys: Sequence[int]) -> dict[int, Found]: ...


def quantize(vectors: Vectors) -> bytes:
    """Each row as int8, at its own scale: only directions are compared."""
    scale = 127 / abs(vectors).max(axis=-1, keepdims=True).clip(1e-12)
    return bytes((vectors * scale).round().astype("int8").tobytes())
