"""What stands in for a native library gives the same answers."""

import random
import sys

import pytest

from gitsentry.base import untrusted
from gitsentry.base.errors import SentryError
from gitsentry.detect import custom, engine, matcher
from gitsentry.detect.matcher import compiled, portable
from gitsentry.detect.rules.formats import FORMATS
from gitsentry.detect.rules.shape import example
from gitsentry.memory.embedding.status import model_status
from gitsentry.orders import patterns
from tests.sandbox import ROOT


def test_without_hyperscan_the_same_places_are_found(monkeypatch):
    rng = random.Random(1)
    texts = [f"x = {example(shape, rng)}\n".encode() for shape in FORMATS.values()]
    texts += [b"\xff" + line for line in (ROOT / "tests/secrets/cases.txt").open("rb")]
    texts.append((ROOT / "tests/secrets/cases.txt").read_bytes())
    for text in texts:
        assert set(portable.places(text)) >= set(compiled.places(text)), text
    expected = [engine.find(text) for text in texts]
    monkeypatch.setattr(matcher, "places", portable.places)
    assert [engine.find(text) for text in texts] == expected and any(expected)


@pytest.fixture
def no_re2(monkeypatch):
    monkeypatch.setitem(sys.modules, "re2", None)
    yield
    custom.compiled.cache_clear()
    patterns.compiled.cache_clear()


def test_without_re2_own_rules_still_match(no_re2):
    (hit,) = custom.find(b"a\ngate 123456\n", [("gate", r"^gate (?P<secret>\d{6})$")])
    assert (hit.start, hit.end) == (7, 13)
    lines = patterns.matching_lines(r"left\(", b"a\nleft(1)\n", patterns.Deadline(5))
    assert list(lines) == [(2, b"left(1)")]


@pytest.mark.parametrize("pattern", [r"(a)\1", "a(?=b)", "(", "((a{1000}){1000}){1000}"])
def test_without_re2_the_same_patterns_are_refused(pattern, monkeypatch):
    with pytest.raises(ValueError):
        untrusted.compile(pattern.encode())
    monkeypatch.setitem(sys.modules, "re2", None)
    with pytest.raises(ValueError):
        untrusted.compile(pattern.encode())


def test_without_re2_an_exponential_pattern_is_stopped(no_re2, monkeypatch):
    monkeypatch.setattr(untrusted, "SECONDS", 0.05)
    with pytest.raises(SentryError, match="longer than the limit"):
        untrusted.compile(b"^(a|a)*$").search(b"a" * 60 + b"!")


@pytest.mark.parametrize("module", ["onnxruntime", "sqlite_vec"])
def test_search_by_meaning_says_what_it_lacks(repo, monkeypatch, module):
    monkeypatch.setitem(sys.modules, module, None)
    status = model_status(repo.project())
    assert status.state == "off" and f"needs {module}" in status.detail
