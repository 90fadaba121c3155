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
from gitsentry.routing.anchors import IDLE, ROUTINE, WORK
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
    routine: float  # similarity to the nearest few examples of routine talk
    specific: Vectors  # the prompt's vector, without what routine talk accounts for

    def specific_to(self, passages: bytes) -> float:
        """Its similarity to the closest of a record's passages, packed as an index holds them."""
        rows = np.frombuffer(passages, np.int8).reshape(-1, len(self.specific)).astype(np.float32)
        lengths = np.linalg.norm(rows, axis=1).clip(1)
        return float((_dot(rows, self.specific) / lengths).max()) / (1 - self.floor)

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
    """None if the anchors are not embedded and may not be."""
    path = os.path.join(folder, "anchors.vectors")
    name = f"{model.name} {crc32(json.dumps([ROUTINE, IDLE, WORK]).encode())}"
    head, rows = _load(path, name)
    if "floor" not in head:
        if not embed:
            return None
        floor, rows = _fit_anchors(model)
        _save(path, head := {"model": name, "floor": floor}, rows)
    sides, examples, directions = np.split(rows, np.cumsum([len(IDLE) + len(WORK), len(ROUTINE)]))
    near = _scaled(_dot(sides[:, :-1], query), head["floor"])
    shares = _dot(directions[:, :-1], query) * directions[:, -1]
    routine = np.sort(_scaled(_dot(examples[:, :-1], query), head["floor"]))[-5:].mean()
    return Leaning(
        float(near[: len(IDLE)].max()),
        float(_kernel(near) @ sides[:, -1]),
        head["floor"],
        float(routine),
        query - _dot(directions[:, :-1].T, shares),
    )


def _fit_anchors(model: Embedder) -> tuple[float, Vectors]:
    """The model's floor, and rows that each end in a weight. Both fits are ridge regressions.

    First the idle and the working examples, weighted to tell the two apart. Then the routine
    ones, and the directions that they span, each with the share that is taken out of a prompt.
    """
    texts = list(dict.fromkeys((*IDLE, *WORK, *ROUTINE)))
    vectors = {text: passages[0] for text, passages in zip(texts, model.embed(texts), strict=True)}
    sides, routine = (np.stack([vectors[t] for t in own]) for own in ((*IDLE, *WORK), ROUTINE))
    pairs = sides @ sides.T
    floor = min(max((float(pairs.mean()) - _UNRELATED) / (1 - _UNRELATED), 0), 0.99)
    kernel = _kernel(_scaled(pairs, floor)) + 0.1 * np.eye(len(sides))
    weights = np.linalg.solve(kernel, [-1.0] * len(IDLE) + [1.0] * len(WORK))
    _, spreads, directions = np.linalg.svd(routine, full_matrices=False)
    shares = spreads**2 / (spreads**2 + 1 - floor)
    parts = ((sides, weights), (routine, np.zeros(len(routine))), (directions, shares))
    return floor, np.vstack([np.column_stack(part) for part in parts])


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
