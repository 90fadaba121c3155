"""The library's embeddings and the anchors', each kept in one file that loads in one read."""

import json
import os
from collections.abc import Callable
from contextlib import suppress
from hashlib import blake2b
from typing import Any, NamedTuple, TypeVar
from zlib import crc32

import numpy as np

from gitsentry.base import disk
from gitsentry.memory.embedding.base import Embedder, Vectors
from gitsentry.routing.anchors import IDLE, WORK
from gitsentry.routing.library import Library

NEIGHBOURS = 10
_BATCH = 500
_UNRELATED = 0.1  # the similarity of unrelated texts, at most, on the scale that routing judges by
Similarity = TypeVar("Similarity", float, Vectors)
Progress = Callable[[int, int], None]


class Embedded(NamedTuple):
    numbers: list[int]
    rows: Vectors
    crowding: Vectors  # each one's mean similarity to its nearest neighbours


class Leaning(NamedTuple):
    idle: float  # similarity to the nearest example of talk that needs nothing
    work: float  # from about -1 for such talk to 1 for real work
    floor: float  # what the model adds to every similarity; E5 gives unrelated texts over 0.7

    def scaled(self, similarity: Similarity) -> Similarity:
        return _scaled(similarity, self.floor)


def library_vectors(
    library: Library, model: Embedder, most: int | None, progress: Progress | None = None
) -> Embedded | None:
    """None if more than `most` guides are still to be embedded."""
    path, version = f"{library.path}.vectors", library.version()
    head, rows = _load(path, model.name)
    if head.get("version") != version:
        with suppress(disk.Busy), disk.locked(f"{path}.lock", 3600 if most is None else 0):
            head, rows = _complete(library, model, path, most, progress)
    if "version" not in head or head["version"] != library.version():
        return None
    return Embedded(head["numbers"], rows[:, :-1], rows[:, -1])


def leaning(folder: str, model: Embedder, query: Vectors, *, embed: bool) -> Leaning | None:
    """Kernel ridge regression over the anchors. None if they are not embedded and may not be."""
    path, examples = os.path.join(folder, "anchors.vectors"), (*IDLE, *WORK)
    name = f"{model.name} {crc32(json.dumps(examples).encode())}"
    head, rows = _load(path, name)
    if "floor" not in head:
        if not embed:
            return None
        anchors = np.stack([passages[0] for passages in model.embed(examples)])
        pairs = anchors @ anchors.T
        floor = min(max((float(pairs.mean()) - _UNRELATED) / (1 - _UNRELATED), 0), 0.99)
        kernel = _kernel(_scaled(pairs, floor)) + 0.1 * np.eye(len(examples))
        weights = np.linalg.solve(kernel, [-1.0] * len(IDLE) + [1.0] * len(WORK))
        head, rows = {"model": name, "floor": floor}, np.column_stack([anchors, weights])
        _save(path, head, rows)
    near = _scaled(_dot(rows[:, :-1], query), head["floor"])
    return Leaning(
        float(near[: len(IDLE)].max()), float(_kernel(near) @ rows[:, -1]), head["floor"]
    )


def similarities(embedded: Embedded, query: Vectors) -> Vectors:
    return _dot(embedded.rows, query)


def _dot(rows: Vectors, query: Vectors) -> Vectors:
    """Not `@`: waking BLAS's threads costs more than this product."""
    product: Vectors = np.einsum("ij,j->i", rows, query)
    return product


def _scaled(similarity: Similarity, floor: float) -> Similarity:
    return (similarity - floor) / (1 - floor)


def _kernel(similarities: Vectors) -> Vectors:
    return np.exp(2 * (similarities - 1))


def _complete(
    library: Library, model: Embedder, path: str, most: int | None, progress: Progress | None
) -> tuple[dict[str, Any], Vectors]:
    head, rows = _load(path, model.name)
    if head.get("version") == (version := library.version()):
        return head, rows
    texts = {number: guide.searchable for number, guide in library.guides().items()}
    marks = [blake2b(ascii(text).encode(), digest_size=6).hexdigest() for text in texts.values()]
    known = dict(zip(head.get("marks", ()), rows, strict=True))
    missing = list(
        {m: t for m, t in zip(marks, texts.values(), strict=True) if m not in known}.items()
    )
    if not texts or (most is not None and len(missing) > most):
        return {}, rows
    for start in range(0, len(missing), _BATCH):
        batch = dict(missing[start : start + _BATCH])
        for mark, passages in zip(batch, model.embed(list(batch.values())), strict=True):
            known[mark] = np.append(passages[0], np.float32("nan"))
        if start + _BATCH < len(missing):  # so that an interruption loses little
            _save(path, {"model": model.name, "marks": list(known)}, np.stack(list(known.values())))
        if progress:
            progress(start + len(batch), len(missing))
    rows = np.stack([known[mark] for mark in marks])
    # A hook measures only the newcomers; the others' neighbours have hardly changed.
    _measure_crowding(rows, np.flatnonzero(np.isnan(rows[:, -1]) | (most is None)))
    head = {"model": model.name, "version": version, "numbers": list(texts), "marks": marks}
    _save(path, head, rows)
    return head, rows


def _measure_crowding(rows: Vectors, places: Any) -> None:
    vectors = np.ascontiguousarray(rows[:, :-1])
    for start in range(0, len(places), _BATCH):
        some = places[start : start + _BATCH]
        nearest = np.sort(vectors[some] @ vectors.T, axis=1)[:, -NEIGHBOURS - 1 : -1]
        rows[some, -1] = nearest.sum(axis=1) / NEIGHBOURS


def _load(path: str, model: str) -> tuple[dict[str, Any], Vectors]:
    """A file that is damaged, or from another model, is empty."""
    content = disk.read_bytes(path)
    with suppress(ValueError, KeyError, TypeError):
        head = json.loads(content[: (end := content.index(b"\n") + 1)])
        if head["model"] == model:
            return head, np.frombuffer(content, np.float32, offset=end).reshape(head["shape"])
    return {}, np.zeros((0, 0), np.float32)


def _save(path: str, head: dict[str, Any], rows: Vectors) -> None:
    line = json.dumps(head | {"shape": rows.shape}).encode()
    line += b" " * (-(len(line) + 1) % 16) + b"\n"  # so that the numbers are aligned
    os.makedirs(os.path.dirname(path), 0o700, exist_ok=True)
    disk.write_atomic(path, line + rows.astype(np.float32).tobytes())
