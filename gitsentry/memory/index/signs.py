"""One bit a dimension of every vector, packed in blocks, to shortlist from memory."""

from collections.abc import Sequence
from typing import TypeAlias

import apsw
import numpy as np
from numpy.typing import NDArray

from gitsentry.memory.embedding.base import Vectors

Keys: TypeAlias = NDArray[np.int64]
Words: TypeAlias = NDArray[np.uint64]
BLOCK = 2048


class Signs:
    """The table `signs`, as it was at one version. Each block holds a row for each 64 bits."""

    def __init__(self, db: apsw.Connection) -> None:
        rows = db.execute("SELECT keys, bits FROM signs ORDER BY block")
        self._blocks = [_unpack(keys, bits) for keys, bits in rows]
        self._keys = np.concatenate([keys for keys, _ in self._blocks] or [np.zeros(0, np.int64)])

    def __len__(self) -> int:
        return len(self._keys)

    def closest(self, vector: Vectors, count: int, among: Sequence[int] | None = None) -> list[int]:
        if not self._blocks:
            return []
        query, keys = _pack(vector[None]), self._keys
        distances = np.concatenate(
            [
                np.bitwise_count(bits ^ query).sum(axis=0, dtype=np.uint16)
                for _, bits in self._blocks
            ]
        )
        if among is not None:
            allowed = np.isin(keys, among)
            keys, distances = keys[allowed], distances[allowed]
        if len(keys) > count:
            keys = keys[np.argpartition(distances, count)[:count]]
        return sorted(set(keys.tolist()))


def append(db: apsw.Connection, owners: Sequence[int], vectors: Vectors) -> None:
    keys, bits = np.array(owners, np.int64), _pack(vectors)
    last = "SELECT block, keys, bits FROM signs ORDER BY block DESC LIMIT 1"
    for block, *packed in list(db.execute(last)):
        old_keys, old_bits = _unpack(*packed)
        if len(old_keys) < BLOCK:
            keys, bits = np.concatenate([old_keys, keys]), np.hstack([old_bits, bits])
            db.execute("DELETE FROM signs WHERE block = ?", (block,))
    _insert(db, keys, bits)


def remove(db: apsw.Connection, owners: Sequence[int]) -> None:
    for block, packed in list(db.execute("SELECT block, keys FROM signs")):
        kept = ~np.isin(np.frombuffer(packed, np.int64), owners)
        if not kept.all():
            taken = db.execute("DELETE FROM signs WHERE block = ? RETURNING bits", (block,)).get
            keys, bits = _unpack(packed, taken)
            _insert(db, keys[kept], bits[:, kept])


def _insert(db: apsw.Connection, keys: Keys, bits: Words) -> None:
    for start in range(0, len(keys), BLOCK):
        part = slice(start, start + BLOCK)
        row = keys[part].tobytes(), bits[:, part].tobytes()
        db.execute("INSERT INTO signs (keys, bits) VALUES (?, ?)", row)
    db.execute("UPDATE meta SET signs_version = random()")


def _pack(vectors: Vectors) -> Words:
    positive = np.zeros((len(vectors), -(-vectors.shape[1] // 64) * 64), bool)
    positive[:, : vectors.shape[1]] = vectors > 0
    return np.packbits(positive, axis=1).view(np.uint64).T


def _unpack(keys: bytes, bits: bytes) -> tuple[Keys, Words]:
    owners = np.frombuffer(keys, np.int64)
    return owners, np.frombuffer(bits, np.uint64).reshape(-1, len(owners))
