"""A button does what it says, once, and no more."""

import pytest
from playwright.sync_api import expect

from gitsentry.memory.remember import remember
from gitsentry.ops.proposals import proposals
from gitsentry.ops.restore import restore
from tests.dashboard.user import button, click_twice, confirm, go, press, row, shows

RULES = ("Edited an old migration", "Skipped the linter today")


def violate(repo, *texts):
    for text in texts * 3:
        remember(repo.project(), text, kind="violation")


def test_a_restore_is_one_row_and_taking_it_back_keeps_later_work(repo, save, server, visit):
    first = save({"a.txt": "1", "b.txt": "1"}, "first")
    save({"a.txt": "2"}, "second")
    page = visit(server.url)
    expect(page.locator(".row")).to_have_count(3)
    restore(repo.project(), first, ["a.txt"])
    repo.write({"b.txt": "later"})
    row(page, "Restored save point").click()
    expect(page.locator(".row")).to_have_count(4)
    press(page, "Take this back")
    expect(page.locator(".effects li")).to_have_text(["restorea.txt"])
    confirm(page, "Restore 1 file")
    assert (repo.read("a.txt"), repo.read("b.txt")) == ("2", "later")


def test_a_file_that_was_never_listed_brings_a_new_list(repo, save, server, visit):
    save({"a.txt": "1"})
    repo.write({"a.txt": "2"})
    page = visit(server.url)
    press(page, "Restore")
    expect(button(page, "Restore 1 file")).to_be_enabled()
    repo.write({"new.txt": "never listed"})
    press(page, "Restore 1 file")
    shows(page, "nothing was done", "dialog")
    shows(page, "removenew.txt", "dialog")
    assert (repo.read("a.txt"), repo.read("new.txt")) == ("2", "never listed")

    click_twice(page, button(page, "Restore 2 files"), lambda: shows(page, "Restored.", "dialog"))
    assert page.locator("dialog").evaluate("box => box.open")
    assert repo.read("a.txt") == "1" and not (repo / "new.txt").exists()


@pytest.mark.parametrize(("verb", "said"), [("Approve", "Added the rule"), ("Reject", "Rejected")])
def test_a_double_click_decides_one_proposal_and_that_can_be_undone(
    repo, server, visit, verb, said
):
    violate(repo, *RULES)
    page = visit(server.url)
    go(page, "Memory")
    expect(page.locator(".proposal")).to_have_count(2)
    other = page.locator(".proposal").last.bounding_box()
    click_twice(page, button(page, verb).first, lambda: shows(page, said, ".decided"))
    shows(page, RULES[1], ".decided")
    assert page.locator(".proposal").bounding_box() == other
    assert len(proposals(repo.project())) == 1

    press(page, "Undo")
    expect(page.locator(".proposal")).to_have_count(2)
    expect(row(page, "Do not repeat")).to_have_count(0)
    assert len(proposals(repo.project())) == 2


def test_typed_wording_is_kept_and_an_empty_one_is_refused(repo, server, visit):
    violate(repo, RULES[0])
    page = visit(server.url)
    go(page, "Memory")
    wording = page.get_by_label("Wording").first
    wording.fill(" ")
    press(page, "Approve")
    shows(page, "wording is empty", ".proposal")
    assert len(proposals(repo.project())) == 1

    wording.fill("Never edit a migration")
    violate(repo, *RULES)
    expect(page.locator(".proposal")).to_have_count(2)
    expect(wording).to_have_value("Never edit a migration")
    expect(wording).to_be_focused()
    server.close()
    shows(page, "Offline", "#top")
    button(page, "Approve").first.click()
    expect(page.locator(".proposal").first).to_contain_text("does not answer")
    expect(wording).to_have_value("Never edit a migration")
