"""Steps under their prompts, reverting them, who wrote a line, and what was lost."""

import re

from playwright.sync_api import expect

from tests.dashboard.story import Actor
from tests.dashboard.user import button, confirm, fact, go, press, row, shows

PAD = "\n" * 5


def two_prompts(repo):
    """Between them, a person edits the file that the agent wrote."""
    agent = Actor(repo)
    agent.start("Add refunds")
    agent.edits("A refund needs a key.", "pay.py", f"key = 1{PAD}end = 0\n")
    agent.edits("And a test.", "test_pay.py", "assert key\n")
    agent.send("Stop")
    repo.write({"pay.py": f"key = 1{PAD}end = 0{PAD}mine = 2\n"})
    agent.send("UserPromptSubmit", prompt="Write the docs")
    agent.edits("Documenting.", "pay.md", "# Refunds\n")
    agent.end()


def test_changes_stand_under_their_prompts_with_their_causes(repo, address, visit):
    two_prompts(repo)
    page = visit(address())
    press(page, "Changes")
    expect(page.locator(".asked h3, .row .title")).to_have_text(
        [
            *("Write the docs", "Write: pay.md", "Edits by hand: pay.py"),
            *("Add refunds", "Write: test_pay.py", "Write: pay.py"),
        ]
    )
    row(page, "by hand").click()
    expect(page.locator(".plus").last).to_contain_text("mine = 2")
    row(page, "Write: pay.py").click()
    shows(page, "A refund needs a key.", ".detail")
    expect(page.locator(".detail")).not_to_contain_text("mine")


def test_work_shows_while_another_agents_call_waits(repo, server, visit):
    (waiting := Actor(repo, "s1")).start("Wait")
    waiting.turn("May I?", "Write", {"file_path": str(repo / "a.txt"), "content": "a"})
    (busy := Actor(repo, "s2")).start("Go on")
    busy.edits("Writing.", "b.txt", "b\n")
    page = visit(server.url)
    expect(row(page, "b.txt")).to_be_visible()
    waiting.end()
    expect(row(page, "claude · Write")).to_contain_text("b.txt")


def test_a_step_a_prompt_and_a_session_are_reverted_after_a_preview(repo, server, visit):
    two_prompts(repo)
    page = visit(server.url)
    row(page, "Write: test_pay.py").click()
    press(page, "Revert this step")
    expect(page.locator(".effects li")).to_have_text(["removetest_pay.py"])
    assert (repo / "test_pay.py").exists()
    confirm(page, "Revert 1 file")
    assert not (repo / "test_pay.py").exists() and (repo / "pay.md").exists()

    press(page.locator(".asked", has_text="Add refunds"), "Revert this prompt")
    shows(page, "Later work is in the way", "dialog")
    expect(button(page, "Revert")).to_be_disabled()
    page.locator("dialog").get_by_role("link", name="by hand").click()
    shows(page, "mine = 2", ".detail")
    press(page, "Revert this step")
    confirm(page, "Revert 1 file")

    press(page.locator(".asked", has_text="docs"), "Revert this prompt")
    confirm(page, "Revert 1 file")
    assert not (repo / "pay.md").exists() and (repo / "pay.py").exists()
    go(page, "Sessions")
    press(page, "Revert this session")
    press(page, "Revert 1 file")
    shows(page, "Reverted.", "dialog")
    assert repo.git("status", "--porcelain") == ""
    press(page, "Take this back")
    confirm(page, "Restore 1 file")
    assert repo.git("status", "--porcelain") == "?? pay.py"


def test_a_revert_is_bound_to_the_steps_that_were_shown(repo, server, visit):
    agent = Actor(repo)
    agent.start("Add a file")
    agent.edits("First.", "a.txt", "one\n")
    page = visit(server.url)
    press(page.locator(".asked"), "Revert this prompt")
    expect(button(page, "Revert 1 file")).to_be_enabled()
    agent.edits("Second.", "a.txt", "two\n")
    press(page, "Revert 1 file")
    shows(page, "nothing was done", "dialog")
    expect(page.locator(".steps li")).to_have_count(2)
    assert repo.read("a.txt") == "two\n"


def test_a_file_shows_who_wrote_each_line_and_why(repo, token, server, visit):
    repo.commit({".gitignore": "private.txt\n"})
    repo.write({"private.txt": "plainword\n", "key.py": f"key = '{token}'\n"})
    two_prompts(repo)
    page = visit(server.url)
    row(page, "Write: pay.py").click()
    page.get_by_role("link", name="Who wrote each line").click()
    expect(page.locator(".origin")).to_have_text(["claude · Add refunds", "No known agent"])
    page.get_by_text("key = 1").click()
    page.reload()
    expect(fact(page, "You asked")).to_have_text("Add refunds")
    expect(fact(page, "Agent said")).to_contain_text("A refund needs a key.")
    page.get_by_text("mine = 2").click()
    shows(page, "No agent is known")

    page.get_by_role("searchbox").fill("KEY")
    shows(page, "[REDACTED:github-token]", ".detail")
    assert "plainword" not in str(server.ask("blame", path="private.txt"))
    assert "inside" in server.ask("blame", 400, path="../outside")["error"]


def test_live_sessions_and_their_overlap_are_a_click_away(repo, server, visit):
    for session, text in (("s1", "a = 1\n"), ("s2", "a = 1\nb = 2\n")):
        agent = Actor(repo, session)
        agent.start(f"The goal of {session}")
        agent.edits("Writing.", "both.py", text)
    page = visit(server.url)
    page.get_by_role("link", name="2 agents").click()
    overlap = page.locator(".at-work .notice")
    expect(overlap).to_have_text(re.compile("both.py .*goal of s2.* and .*goal of s1"))
    agent.end()
    expect(overlap).to_have_count(0)
    expect(page.locator(".at-work li")).to_have_count(1)


def test_a_wipe_offers_its_save_point_and_what_it_lost(repo, server, visit):
    files = {f"{name}.txt": f"an hour on {name}\n" for name in "abc"}
    repo.write(files)
    agent = Actor(repo)
    agent.start("Tidy up")
    agent.runs("Cleaning.", "git clean -fd", dict.fromkeys(files))
    repo.write({"later.txt": "kept"})
    page = visit(server.url)
    page.get_by_role("link", name="Lost files").click()
    expect(page.locator(".lost .path")).to_have_text(list(files))
    press(page.locator(".lost li", has_text="a.txt"), "Restore")
    confirm(page, "Restore 1 file")
    expect(page.locator(".lost li")).to_have_count(2)

    go(page, "Timeline")
    row(page, "Saved first").click()
    expect(button(page, "Restore its save point")).to_be_visible()
    press(page, "Bring back 3 files")
    confirm(page, "Restore 2 files")
    assert {name: repo.read(name) for name in files} == files and repo.read("later.txt") == "kept"
