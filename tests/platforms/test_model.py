"""The real model loads. With too old a library, search would fall back to keywords in silence."""

from importlib.util import find_spec

import pytest

from gitsentry.memory.embedding.load import require_embedder
from tests.memory.conftest import model  # noqa: F401


@pytest.mark.skipif(not find_spec("onnxruntime"), reason="it has no build for this platform")
@pytest.mark.usefixtures("model")
def test_a_note_is_found_by_its_meaning(repo):
    assert require_embedder(repo.project()).embed(["test"])[0].any()
    repo.sentry("remember", "The automobile needs new tyres")
    repo.sentry("reindex")
    assert "automobile" in repo.sentry("recall", "car wheels").stdout
