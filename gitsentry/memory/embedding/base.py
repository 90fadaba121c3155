"""What every source of vectors offers."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from gitsentry.base.errors import SentryError

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

Vectors: TypeAlias = "NDArray[np.float32]"
MAX_PASSAGES = 16


class ModelUnavailable(SentryError):
    """Search goes on by keywords."""


class Prefixes(NamedTuple):
    query: str = ""
    record: str = ""


class Embedder(ABC):
    """`name` changes whenever the vectors would."""

    local = True

    def __init__(self, name: str, prefixes: Prefixes) -> None:
        self.name = f"{name} {prefixes.record}".strip()
        self._prefixes = prefixes
        self.query = lru_cache(maxsize=8)(self._query)

    def embed(self, texts: Sequence[str]) -> list[Vectors]:
        """For each text, a unit vector for each of its first passages."""
        return list(map(_unit, self._encode(texts, self._prefixes.record, MAX_PASSAGES)))

    def _query(self, text: str) -> Vectors:
        vector: Vectors = _unit(self._encode([text], self._prefixes.query, 1)[0])[0]
        return vector

    @abstractmethod
    def _encode(self, texts: Sequence[str], prefix: str, passages: int) -> list[Vectors]: ...


def well_formed(text: str) -> str:
    """Without the surrogates that stand for bytes in a non-UTF-8 name."""
    return text.encode("utf-8", "replace").decode()


def _unit(rows: Vectors) -> Vectors:
    scaled: Vectors = rows / ((rows * rows).sum(axis=1, keepdims=True) ** 0.5).clip(1e-12)
    return scaled
