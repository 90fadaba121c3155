"""Nobody is left stranded: each screen is true, says what comes next, and can be returned to."""

import re
import time

import pytest
from playwright.sync_api import expect

from gitsentry.base import clock
from gitsentry.brain.record import Record
from gitsentry.memory.remember import remember
from tests.dashboard.story import Actor
from tests.dashboard.user import go, press, row, shows

# Of each tag's text against what lies under it, by WCAG's formula.
CONTRAST = """() => {
  const paint = document.createElement("canvas").getContext("2d", { willReadFrequently: true });
  const luminance = (colours) => {
    for (const colour of colours) { paint.fillStyle = colour; paint.fillRect(0, 0, 1, 1); }
    const [r, g, b] = [...paint.getImageData(0, 0, 1, 1).data].map((c) => c / 255)
      .map((c) => (c <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4));
    return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
  };
  const under = (e) => (e ? [...under(e.parentElement), getComputedStyle(e).backgroundColor] : []);
  const row = document.querySelector(".row[aria-current=true]");
  return ["", "info", "good", "warn", "bad", "note"].map((tone) => {
    const tag = row.appendChild(document.createElement("span"));
    tag.className = `tag ${tone}`;
    const ratio = luminance([getComputedStyle(tag).color]) / luminance(under(tag));
    return Math.max(ratio, 1 / ratio);
  });
}"""


def test_the_address_keeps_the_row_the_filter_the_page_and_the_query(repo, address, visit):
    repo.project().ledger.extend(
        Record(("risk", "block")[n % 2], f"event {n}.") for n in range(120)
    )
    for text in ("Use cents", "Use tabs"):
        remember(repo.project(), text)
    page = visit(address())
    press(page, "Risks")
    expect(row(page, "event 119.")).to_have_count(0)
    press(page, "Older")
    row(page, "event 4.").click()
    row(page, "event 6.").click()
    page.go_back()
    shows(page, "event 4.", ".detail")
    page.reload()
    for tab in (page, visit(page.url)):
        shows(tab, "event 4.", ".detail")
        expect(tab.locator(".row[aria-current=true]")).to_contain_text("event 4.")
        expect(tab.locator(".bar [aria-pressed=true]")).to_have_text("Risks")

    go(page, "Memory")
    page.get_by_role("searchbox").fill("cents")
    expect(page.locator(".row")).to_have_count(1)
    go(page, "Cost")
    page.go_back()
    expect(page.get_by_role("searchbox")).to_have_value("cents")
    expect(page.locator(".row")).to_have_count(1)


@pytest.mark.parametrize("back", [lambda page: page.go_back(), lambda page: press(page, "← Back")])
def test_on_a_phone_going_back_finds_the_same_place(repo, server, visit, back):
    repo.project().ledger.extend(Record("risk", f"event {n}.") for n in range(40))
    page = visit(server.url)
    page.set_viewport_size({"width": 400, "height": 700})
    row(page, "event 5.").scroll_into_view_if_needed()
    scrolled = page.evaluate("scrollY")
    row(page, "event 5.").click()
    expect(page.locator(".back")).to_be_focused()
    back(page)
    expect(row(page, "event 5.")).to_be_focused()
    assert page.evaluate("scrollY") == scrolled > 1000


def test_sessions_are_titled_and_found_by_what_was_asked(repo, address, visit):
    Actor(repo, "s1").start("Add `refunds`")
    (second := Actor(repo, "s2")).start("Speed up the export")
    second.send("UserPromptSubmit", prompt="Mind the Größe column")
    page = visit(address())
    go(page, "Sessions")
    expect(page.locator(".row .title")).to_have_text(["Speed up the export", "Add refunds"])
    page.get_by_role("searchbox").fill("GRÖßE export")
    expect(page.locator(".row .title")).to_have_text(["Speed up the export"])
    page.get_by_role("searchbox").fill("nothing like it")
    shows(page, "No match")


def test_cost_goes_by_calendar_month_and_words_the_budget(repo, server, visit):
    repo.git("config", "sentry.breaker.max-monthly-cost", "2")
    page = visit(server.url)
    go(page, "Cost")
    shows(page, "$0.00 of $2.00")
    agent = Actor(repo)
    agent.start()
    agent.says("Earlier.", when=clock.epoch(f"{clock.iso()[:7]}-01T00:00:00Z") - 60, scale=10)
    agent.says("Now.", when=time.time(), model="claude-opus-4-5", scale=100)
    agent.end()
    shows(page, "budget of $2.00 is spent")
    shows(page, f"${repo.json('stats')['month']['cost'] - 2:.2f} over the limit")
    models = page.locator(".card", has_text="By model").locator("td:first-child")
    expect(models).to_have_text(["claude-opus-4-5"])
    press(page, "Last month")
    expect(models).to_have_text(["claude-sonnet-4-5"])


def test_what_changed_since_and_health_notice_an_edit(repo, save, server, visit):
    save({"a.txt": "1"})
    page = visit(server.url)
    health = visit(f"{server.address}#/health")
    press(page, "What changed since")
    shows(page, "as they were")
    shows(health, "All is saved")
    repo.write({"b.txt": "unsaved"})
    shows(page, "b.txt", ".detail")
    shows(health, "changed, not saved yet")
    for stamp in (page.locator(".checked"), health.locator(".card .checked")):
        expect(stamp).to_contain_text(re.compile(r"Checked at \d\d:\d\d:\d\d"))


def test_a_diff_shows_line_ends_and_the_spaces_in_a_name(save, server, visit):
    save({"ends": "a\n", "last": "b\n", "mark": "c\n"})
    save({"ends": "a\r\n", "last": "b", "mark": "\ufeffc\n", "two  spaces": "", "tab\t": ""})
    page = visit(server.url)
    for name, lines in (
        ("ends", ["aLF", "aCRLF"]),
        ("last", ["b", "b", "No newline at end of file"]),
        ("mark", ["c", "cBOM"]),
    ):
        expect(page.locator(f".file:has(.path:text-is('{name}')) .text")).to_have_text(lines)
    assert page.locator(".file .path").all_inner_texts()[-2:] == ['"tab\\t"', "two  spaces"]


def test_a_new_repository_says_what_will_appear(repo, server, visit):
    repo.sentry("init", "--agent", "claude")
    page = visit(server.url)
    shows(page, "Each step of an agent appears here")
    go(page, "Sessions")
    shows(page, "start Claude Code in this repository")
    expect(page.locator("main")).not_to_contain_text("init")


def test_tags_can_be_read_in_both_themes(repo, server, visit):
    repo.project().ledger.append(Record("risk", "event"))
    page = visit(server.url)
    expect(page.locator(".row[aria-current=true]")).to_be_visible()
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        assert min(page.evaluate(CONTRAST)) >= 4.5
