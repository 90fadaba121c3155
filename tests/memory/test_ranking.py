"""The parts of ranking that need no index."""

from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gitsentry.base import clock
from gitsentry.base.words import terms
from gitsentry.brain.record import Record
from gitsentry.memory.index.base import Candidate, Statistics
from gitsentry.memory.ranking.evidence import read_words
from gitsentry.memory.ranking.query import MAX_TERMS, named_authors, parse, weigh
from gitsentry.memory.recall import recall

NOW = clock.epoch("2026-03-15T12:00:00Z")


@pytest.mark.parametrize(
    ("written", "asked"),
    [
        ("parseHTTPResponse", "http response"),
        ("max_retry_count", "maxRetryCount"),
        ("The build broke", "breaking builds"),
        ("Café", "CAFE"),
        ("支付失败了", "支付"),
        ("src/pay/refund.py", "refund.py"),
    ],
)
def test_spellings_meet(written, asked):
    assert terms(asked)
    assert set(terms(asked)) <= set(terms(written))


def test_punctuation_tells_languages_apart():
    assert len({tuple(terms(name)) for name in ("C", "C++", "C#")}) == 3


@given(st.text())
def test_no_term_holds_query_syntax(text):
    assert all(term and not set(term) & set("\"'\\ :*&|!()\0") for term in terms(text))


@pytest.mark.parametrize(
    ("query", "first", "after"),
    [
        ("the outage on 2025-11-03", "2025-11-03", "2025-11-04"),
        ("what broke on 3rd of November, 2025", "2025-11-03", "2025-11-04"),
        ("decisions in December", "2025-12-01", "2026-01-01"),
        ("during 2024", "2024-01-01", "2025-01-01"),
        ("this week", "2026-03-08", "2026-03-15"),
    ],
)
def test_periods(query, first, after):
    period = parse(query, NOW).period
    assert (clock.iso(period.start)[:10], clock.iso(period.end)[:10]) == (first, after)


@pytest.mark.parametrize("query", ["it may fail", "listen on port 2025", "on 31 February 2025"])
def test_what_is_no_period(query):
    assert parse(query, NOW).period is None


def test_a_long_query_keeps_its_rarest_known_terms():
    query = parse(" ".join(["common", *(f"{n:04}" for n in range(200)), "rare"]), NOW)
    weights = weigh(query, Statistics(1000, 20_000, {"common": 900, "rare": 2}))
    assert len(weights) == MAX_TERMS
    assert weights["rare"] > weights["common"] > 0


WORDS = st.lists(st.sampled_from(["a", "ab", "auth", "authent", "autumn", "支", "支付", "x1"]))


@given(st.lists(WORDS, min_size=1), WORDS)
def test_words_are_counted_as_a_plain_loop_would(texts, asked):
    found = [Candidate(0, "", "", 0, "", "", 0, 0, " ".join(text), b"") for text in texts]
    columns = dict.fromkeys(asked, 1.0)
    words = read_words(parse("", NOW)._replace(terms=asked), columns, found)
    assert words.lengths.tolist() == list(map(len, texts))
    assert words.counts.tolist() == [[text.count(term) for term in columns] for text in texts]
    for row, text in enumerate(texts):
        if not {"auth", "authent"} & set(text):  # which stand for each other
            shared = {term for pair in set(pairwise(text)) & set(pairwise(asked)) for term in pair}
            assert (words.paired[row] > 0).tolist() == [term in shared for term in columns]


def test_an_author_is_named_by_whole_words():
    authors = {"deploy-bot", "triage", "tri"}
    assert named_authors(parse("what did Triage say?", NOW), authors) == {"triage": "triage"}


def test_the_last_time_prefers_the_latest_of_equals(repo, model):
    project = repo.project()
    for id, time, text in (
        ("new", "2026-02-01", "The payments deploy failed on a lock"),
        ("old", "2025-02-01", "The payments deploy failed on a typo"),
        ("other", "2026-03-01", "The avatar upload failed"),
    ):
        project.ledger.append(Record("incident", text, id, time=f"{time}T00:00:00.000Z"))
    hits = recall(project, "what went wrong the last time someone touched payments?")
    assert [hit.id for hit in hits] == ["new", "old", "other"]
