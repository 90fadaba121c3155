import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gitsentry.base.errors import SentryError
from gitsentry.brain.entry import Entry, Link
from gitsentry.sync import bundle


def drafted(chains):
    draft, entries = bundle.Draft(), []
    for number, texts in enumerate(chains):
        link = Link()
        for text in texts:
            entry = Entry.after(link, f"{number:016x}", link.seq + 1, text, {"text": text})
            draft.add(link.hash, entry)
            entries.append(entry)
            link = entry.link
    return draft, entries


@settings(max_examples=20)
@given(st.lists(st.lists(st.text() | st.just("long\r\n" * 9000), max_size=4), max_size=4))
def test_round_trip(chains):
    draft, entries = drafted(chains)
    manifest, runs = bundle.read(bundle.write({"brain": "b"}, draft.runs))
    assert manifest["brain"] == "b"
    assert [entry for run in runs for entry in run.entries()] == entries


def test_limits_and_versions(monkeypatch):
    data = bundle.write({}, drafted([["x" * 100_000], ["y"]])[0].runs)
    with pytest.raises(ValueError):
        bundle.read(data[:200])
    monkeypatch.setattr(bundle, "LIMIT", 1000)
    with pytest.raises(ValueError, match="limit"):
        bundle.read(data)
    monkeypatch.setattr(bundle, "FORMAT", 0)
    with pytest.raises(SentryError, match="newer"):
        bundle.read(data)
