"""Vectors from an Ollama or OpenAI-compatible server."""

import json
import os
from collections.abc import Iterator, Sequence
from http.client import HTTPException
from itertools import islice
from typing import Any
from urllib.error import HTTPError
from urllib.parse import urlsplit
from urllib.request import Request, urlopen

import numpy as np

from gitsentry.base.scrub import Redact
from gitsentry.memory.embedding.base import (
    Embedder,
    ModelUnavailable,
    Prefixes,
    Vectors,
    well_formed,
)

PASSAGE_CHARS = 1000
QUERY_SECONDS, BATCH_SECONDS = 3, 120
_BATCH = 64
_TOO_MANY = (400, 413, 422)  # how services refuse a batch over their limit, which may be 10 texts
_REMEDY = "Check `model.url`, `model.name` and GITSENTRY_MODEL_KEY."


class _Refused(ModelUnavailable):
    pass


class EndpointEmbedder(Embedder):
    local = False

    def __init__(self, model: str, prefixes: Prefixes, url: str, redact: Redact) -> None:
        super().__init__(f"endpoint {model}", prefixes)
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.username:
            raise ModelUnavailable("`model.url` must be an http(s) URL with no user name", _REMEDY)
        # Ollama serves the OpenAI protocol too, so a bare host gets that path.
        path = parts.path.rstrip("/") or "/v1"
        if not path.endswith(("/embeddings", "/api/embed")):
            path += "/embeddings"
        self._url = parts._replace(path=path).geturl()
        self._host = parts.netloc
        self._model = model
        self._redact = redact
        self._batch = _BATCH

    def _encode(self, texts: Sequence[str], prefix: str, passages: int) -> list[Vectors]:
        is_query = passages == 1
        # Records were redacted when they were stored; a query may be a prompt with a secret in it.
        split = [_split(self._redact(text) if is_query else text, passages) for text in texts]
        inputs = [f"{prefix} {passage}".strip() or "." for each in split for passage in each]
        seconds = QUERY_SECONDS if is_query else BATCH_SECONDS
        rows = self._rows(inputs, seconds)
        return [np.stack(list(islice(rows, len(each)))) for each in split]

    def _rows(self, inputs: list[str], seconds: float) -> Iterator[Vectors]:
        done = 0
        while batch := inputs[done : done + self._batch]:
            try:
                yield from self._ask(batch, seconds)
                done += len(batch)
            except _Refused:
                if len(batch) == 1:
                    self._batch = _BATCH  # so its size was not the cause
                    raise
                self._batch = len(batch) // 2

    def _ask(self, inputs: list[str], seconds: float) -> Vectors:
        body = json.dumps({"model": self._model, "input": inputs}).encode()
        request = Request(self._url, body, {"Content-Type": "application/json"})
        if key := os.environ.get("GITSENTRY_MODEL_KEY", "").strip():
            request.add_unredirected_header("Authorization", f"Bearer {key}")
        try:
            with urlopen(request, timeout=seconds) as response:
                rows = np.array(_embeddings(json.load(response)), np.float32)
            if rows.ndim != 2 or len(rows) != len(inputs) or not np.isfinite(rows).all():
                raise ValueError
        except (OSError, HTTPException) as error:
            refused = isinstance(error, HTTPError) and error.code in _TOO_MANY
            failure = _Refused if refused else ModelUnavailable
            raise failure(f"{self._host} gave no embeddings: {error}", _REMEDY) from None
        except (ValueError, KeyError, TypeError):
            raise ModelUnavailable(f"{self._host} did not answer with vectors", _REMEDY) from None
        return rows


def _split(text: str, most: int) -> list[str]:
    text = well_formed(text[: most * PASSAGE_CHARS])
    return [
        text[start : start + PASSAGE_CHARS] for start in range(0, len(text) or 1, PASSAGE_CHARS)
    ]


def _embeddings(answer: Any) -> Any:
    if "embeddings" in answer:
        return answer["embeddings"]
    # Gemini leaves out an index of 0, and some servers leave out all.
    items = sorted(map(dict, answer["data"]), key=lambda item: item.get("index", 0))
    return [item["embedding"] for item in items]
