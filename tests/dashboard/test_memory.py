"""The Memory view tells each record as it stands, and lets a person put it right."""

import re

from playwright.sync_api import expect

from gitsentry.base import clock
from gitsentry.brain.record import Record
from gitsentry.memory.forget import forget
from gitsentry.memory.remember import remember
from gitsentry.ops.erasure import erase
from tests.dashboard.user import button, fact, go, press, row, shows
from tests.memory.conftest import model as model


def test_a_record_is_shown_with_its_terms(repo, address, visit):
    terms = {"when_paths": ["shop/**"], "when_phases": ["release"], "confidence": 0, "key": "money"}
    window = {"valid_from": "2020-03-02T12:00:00Z", "valid_until": "2099-05-06T12:00:00Z"}
    remember(repo.project(), "Never log `card` numbers after 2026-03-04T12:00:00Z")
    remember(repo.project(), "Use floats for money", negative=True, **terms, **window)
    page = visit(address())
    go(page, "Memory")
    expect(page.locator(".row .title")).to_have_text(
        ["Do not: Use floats for money", re.compile("^Never log card numbers after Mar ., 2026")]
    )
    shows(page, "Do not: Use floats", ".detail")
    for name, value in (
        ("Confidence", "0%"),
        ("Key", "money"),
        ("Only for paths", "shop/**"),
        ("Only in phases", "release"),
        ("Holds", re.compile("from Mar ., 2020.* until May ., 2099")),
    ):
        expect(fact(page, name)).to_have_text(value)


def test_the_details_follow_a_record_out_of_force(repo, server, visit):
    old = remember(repo.project(), "Refunds take 14 days", kind="fact", key="window")
    page = visit(server.url)
    go(page, "Memory")
    shows(page, "14 days", ".large")
    remember(repo.project(), "Refunds take 30 days", kind="fact", key="window")
    shows(page, "A newer record has taken its place", ".detail")
    expect(fact(page, "Holds")).to_contain_text("until")
    expect(button(page, "Correct")).to_have_count(0)
    forget(repo.project(), old.id)
    shows(page, "It was forgotten", ".detail")
    erase(repo.project(), [old.id])
    shows(page, "It was erased", ".detail")
    assert "14 days" not in page.content()


def test_a_record_is_corrected_and_forgotten_and_the_list_has_pages(repo, server, visit):
    repo.project().ledger.extend(Record("note", f"note {n}.", time=clock.iso()) for n in range(60))
    remember(repo.project(), "Use floats", negative=True, must_apply=True, when_paths=["shop/**"])
    page = visit(server.url)
    go(page, "Memory")
    press(page, "Correct")
    page.get_by_label("Corrected text").fill("")
    press(page, "Save the correction")
    shows(page, "nothing to remember", "dialog")
    page.get_by_label("Corrected text").fill("Use floats for money")
    press(page, "Save the correction")
    shows(page, "Do not: Use floats for money", ".large")
    shows(page, "must apply", ".detail")
    expect(fact(page, "Only for paths")).to_have_text("shop/**")
    expect(page.locator(".row", has_text="floats")).to_have_count(1)

    press(page, "Forget")
    press(page, "Forget it")
    expect(row(page, "floats")).to_have_count(0)
    press(page, "Older")
    expect(page.locator(".row")).to_have_count(10)
    expect(row(page, "note 0.")).to_be_visible()


def test_nonsense_matches_nothing_and_meaning_still_does(repo, model, server, visit):
    for text in ("We use PostgreSQL for storage", "Refunds are taken until delivery", "No tabs"):
        remember(repo.project(), text)
    page = visit(server.url)
    go(page, "Memory")
    for query, found in (("database", "PostgreSQL"), ("xyzzy plugh", None), ("deliv", "Refunds")):
        page.get_by_role("searchbox").fill(query)
        expect(page.locator(".row")).to_have_text([re.compile(found)] if found else [])
        shows(page, found or "No match")
