"""The embedder that the settings name. Nothing here downloads."""

import os
import zlib
from functools import lru_cache

from gitsentry.base import disk
from gitsentry.base.scrub import Redact
from gitsentry.memory.embedding import models
from gitsentry.memory.embedding.base import Embedder, ModelUnavailable, Prefixes
from gitsentry.memory.embedding.settings import NAME, POOLING, QUERY_PREFIX, RECORD_PREFIX, URL
from gitsentry.project import Project

_MODEL_FILES = ("model_quantized.onnx", "model.onnx")


def embedder(project: Project) -> Embedder | None:
    """None when there is no usable model; `require_embedder` says why."""
    try:
        return require_embedder(project)
    except ModelUnavailable:
        return None


def require_embedder(project: Project) -> Embedder:
    setting = project.settings.get
    name, prefixes = setting(NAME), Prefixes(setting(QUERY_PREFIX), setting(RECORD_PREFIX))
    if name.lower() == "none":
        raise ModelUnavailable("`model.name` is none")
    if why := models.lacking(project):
        raise ModelUnavailable(why)
    if url := setting(URL):
        return _endpoint(name, prefixes, url, project.redact)
    model = models.configured(project)
    if model and not model.present:
        raise ModelUnavailable("the model is not downloaded", "Run `git sentry model pull`.")
    folder = model.folder if model else os.path.expanduser(name)
    # A relative path would be looked up in whichever repository the command runs in.
    if not model and not (os.path.isabs(folder) and os.path.isdir(folder)):
        raise ModelUnavailable(
            f"`model.name` ({name}) is neither a known model nor the absolute path of a folder",
            "See `git sentry model list`.",
        )
    file = _model_file(folder)
    tokenizer = os.path.join(folder, "tokenizer.json")
    return _onnx(file, tokenizer, prefixes, setting(POOLING), bool(model), *disk.stamp(file))


def _model_file(folder: str) -> str:
    for place in (folder, os.path.join(folder, "onnx")):
        names = os.listdir(place) if os.path.isdir(place) else []
        found = [n for n in _MODEL_FILES if n in names] or [n for n in names if n.endswith(".onnx")]
        if found and (found[0] in _MODEL_FILES or len(found) == 1):
            return os.path.join(place, found[0])
    raise ModelUnavailable(f"{folder} holds no model.onnx", "Correct `model.name`.")


@lru_cache(maxsize=2)
def _onnx(
    file: str, tokenizer: str, prefixes: Prefixes, pooling: str, pinned: bool, *stamp: int
) -> Embedder:
    from gitsentry.memory.embedding.onnx import OnnxEmbedder

    name = f"onnx {_fingerprint(file)} {pooling}"
    return OnnxEmbedder(name, prefixes, file, tokenizer, pooling, pinned)


@lru_cache(maxsize=2)
def _endpoint(name: str, prefixes: Prefixes, url: str, redact: Redact) -> Embedder:
    from gitsentry.memory.embedding.endpoint import EndpointEmbedder

    return EndpointEmbedder(name, prefixes, url, redact)


def _fingerprint(file: str) -> str:
    """Tells models apart, and is the same on every machine, without reading a whole one."""
    size, checksum = os.path.getsize(file), 0
    with open(file, "rb") as weights:
        for part in range(16):
            weights.seek(size * part // 16)
            checksum = zlib.crc32(weights.read(4096), checksum)
    return f"{size:x}-{checksum:08x}"
