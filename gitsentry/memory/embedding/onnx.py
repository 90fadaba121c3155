"""A sentence model that runs in this process."""

import os
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np
from tokenizers import Tokenizer

from gitsentry.base import disk
from gitsentry.base.text import one_line
from gitsentry.memory.embedding.base import (
    Embedder,
    ModelUnavailable,
    Prefixes,
    Vectors,
    well_formed,
)
from gitsentry.memory.embedding.models import OPTIMIZED

PASSAGE_TOKENS = 192
_MAX_CHARS_PER_TOKEN = 12
_MAX_THREADS = 4


class OnnxEmbedder(Embedder):
    def __init__(
        self, name: str, prefixes: Prefixes, model: str, tokenizer: str, pooling: str, pinned: bool
    ) -> None:
        super().__init__(name, prefixes)
        self._pooling = pooling
        try:
            self._session = _open(model, pinned)
            self._tokenizer = Tokenizer.from_file(tokenizer).compile()
        except Exception as error:  # neither library has an error class of its own to catch
            raise ModelUnavailable(
                f"the model in {os.path.dirname(tokenizer)} cannot be loaded: "
                + one_line(str(error), 200),
                "Run `git sentry model pull`, or correct `model.name`.",
            ) from None
        self._inputs = [given.name for given in self._session.get_inputs()]
        self._output = self._session.get_outputs()[0].name

    def _encode(self, texts: Sequence[str], prefix: str, passages: int) -> list[Vectors]:
        def encode(text: str) -> Vectors:
            return np.stack([self._run(ids) for ids in self._split(text, prefix, passages)])

        if len(texts) < 8:
            return list(map(encode, texts))
        from concurrent.futures import ThreadPoolExecutor

        with ThreadPoolExecutor(min(os.cpu_count() or 1, _MAX_THREADS)) as pool:
            return list(pool.map(encode, texts))

    def _split(self, text: str, prefix: str, most: int) -> list[list[int]]:
        """Passages of even length, each with the prefix and the model's first and last token."""
        frame = self._tokens(prefix, special=True)
        ids = self._tokens(text[: most * PASSAGE_TOKENS * _MAX_CHARS_PER_TOKEN], special=False)
        ids = ids[: most * PASSAGE_TOKENS]
        count = max(1, -(-len(ids) // PASSAGE_TOKENS))
        cuts = [len(ids) * n // count for n in range(count + 1)]
        return [[*frame[:-1], *ids[cuts[n] : cuts[n + 1]], *frame[-1:]] for n in range(count)]

    def _tokens(self, text: str, special: bool) -> list[int]:
        encoding = self._tokenizer.encode(
            well_formed(text), add_special_tokens=special, padding=None, truncation=None
        )
        return list(encoding.ids)

    def _run(self, ids: list[int]) -> Vectors:
        # One passage a run: a quantized model's output depends on what else is in the batch.
        row = np.array([ids], np.int64)
        known = {"input_ids": row, "attention_mask": np.ones_like(row)}
        feed = {name: known.get(name, np.zeros_like(row)) for name in self._inputs}
        try:
            output = self._session.run([self._output], feed)[0][0]
        except Exception as error:
            raise ModelUnavailable(
                f"the model cannot embed text: {one_line(str(error), 200)}",
                "Set `model.name` to a sentence embedding model.",
            ) from None
        if output.ndim == 2:
            output = output[0] if self._pooling == "cls" else output.mean(axis=0)
        return np.asarray(output, np.float32)


def _open(model: str, pinned: bool) -> Any:
    """Optimizing the graph is most of a load, so a pinned model's folder keeps the result."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    levels = onnxruntime.GraphOptimizationLevel

    def load(file: str, level: object = levels.ORT_ENABLE_EXTENDED, save_as: str = "") -> Any:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = 4
        options.graph_optimization_level = level  # beyond EXTENDED it is tied to one processor
        options.optimized_model_filepath = save_as
        return onnxruntime.InferenceSession(file, options, providers=["CPUExecutionProvider"])

    if pinned:
        kept = os.path.join(os.path.dirname(model), OPTIMIZED + onnxruntime.__version__)
        with suppress(Exception):  # missing or damaged
            return load(kept, levels.ORT_DISABLE_ALL)
        with suppress(Exception), disk.locked(f"{kept}.lock", timeout=0):  # read-only or busy
            session = load(model, save_as=f"{kept}.part")
            os.replace(f"{kept}.part", kept)
            return session
    return load(model)
