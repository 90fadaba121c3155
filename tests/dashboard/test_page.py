"""The served page and the exported file, in headless Chromium."""

import sys
import sysconfig
from contextlib import closing

from playwright.sync_api import expect

from gitsentry.brain.record import Record
from gitsentry.dashboard import export
from gitsentry.memory.remember import remember
from gitsentry.ops.timeline import EVENT_KINDS
from tests.dashboard import story
from tests.dashboard.served import Server
from tests.dashboard.user import go, press, row, shows
from tests.sandbox import Sandbox

VIEWS = ("Timeline", "Sessions", "Cost", "Memory", "Health")
HOSTILE = "</script><!--<img src=x onerror=alert(1)><b id=planted>"


def test_it_tells_what_an_agent_did_and_what_that_cost(repo, token, address, visit):
    story.tell(repo, token)
    page = visit(address())
    row(page, "rm -rf shop/legacy: deletes").click()
    shows(page, "Saved first, then allowed", ".detail")
    row(page, "add_keys").click()
    expect(page.locator(".plus", has_text="idempotency_key=key")).to_be_visible()
    press(page, "Blocks")
    expect(page.locator(".row")).to_have_count(1)
    page.get_by_role("link", name="Replay the session").click()

    shows(page, "Make refunds idempotent", ".detail")
    expect(page.locator(".turn")).to_have_count(7)
    page.locator(".turn", has_text="exporter").get_by_text("shop/legacy/export.py").click()
    shows(page, "COLUMNS", ".minus")

    go(page, "Cost")
    cost = f"${repo.json('stats')['total']['cost']:.2f}"
    shows(page, f"{cost} of $60.00")
    expect(page.get_by_role("img", name=f"Cost {cost}")).to_be_visible()
    shows(page, "Limit $60.00")
    press(page, "7 days")
    shows(page, "Last 7 days")

    go(page, "Memory")
    page.get_by_role("searchbox").fill("delivery")
    expect(page.locator(".row")).to_have_count(1)
    expect(page.locator(".history li", has_text="14 days")).to_contain_text("superseded")

    go(page, "Health")
    for text in ("The chain verifies", "5 of 5", "of 200K", "not installed", "sync init"):
        shows(page, text)
    assert token not in page.content()


def test_empty_views_say_what_to_do_and_fit_a_phone(address, visit):
    page = visit(address())
    page.set_viewport_size({"width": 360, "height": 700})
    hints = ("sentry checkpoint", "sentry init", "max_monthly_cost", "sentry remember", "no save")
    for view, hint in zip(VIEWS, hints, strict=True):
        go(page, view)
        shows(page, hint)
        assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_stored_text_stays_text(repo, save, address, visit):
    agent = story.Actor(repo, HOSTILE)
    agent.transcript = repo.path.parent / "transcript.jsonl"
    agent.start(HOSTILE)
    agent.runs(HOSTILE, f"touch '{HOSTILE}'", {"<img src=x>": f"{HOSTILE}\u202e\n"}, output=HOSTILE)
    save({}, HOSTILE)
    data = {"tool": {"id": "planted"}, "action": "constructor", "branches": HOSTILE}
    data |= {"id": [HOSTILE], "score": {"style": HOSTILE}}
    repo.project().ledger.extend(
        Record(kind, HOSTILE, author=HOSTILE, files=(HOSTILE,), data=data)
        for kind in (*EVENT_KINDS, *["violation"] * 3)
        if kind != "handoff"
    )
    remember(repo.project(), HOSTILE, tags=[HOSTILE])
    page, seen = visit(address()), ""
    for view in ("Timeline", "Sessions", "Memory"):
        go(page, view)
        shows(page, HOSTILE)
        for one in page.locator(".row").all():
            one.click()
            expect(page.locator(".loading")).to_have_count(0)
            for fold in page.locator(".fold > summary").all():
                fold.click()
            expect(page.locator("#planted, img, body script")).to_have_count(0)
            seen += page.locator("main").text_content()
    assert "\\u202e" in seen and "\u202e" not in seen


def test_a_restore_waits_for_confirmation_and_can_be_taken_back(repo, save, server, visit):
    save({"a.txt": "first"}, "good state")
    repo.write({"a.txt": "second", "b.txt": "never saved"})
    page = visit(server.url)
    press(page, "Restore")
    shows(page, "removeb.txt", "dialog")
    page.keyboard.press("Enter")  # the focus starts on Cancel
    expect(page.locator("dialog")).to_have_count(0)
    assert repo.read("a.txt") == "second"

    press(page, "Restore")
    press(page, "Restore 2 files")
    shows(page, "Restored.", "dialog")
    assert repo.read("a.txt") == "first" and not (repo / "b.txt").exists()
    expect(row(page, "Restored save point")).to_be_visible()

    press(page, "Take this back")
    press(page, "Restore 2 files")
    shows(page, "Restored.", "dialog")
    assert (repo.read("a.txt"), repo.read("b.txt")) == ("second", "never saved")


def test_one_file_is_restored_alone_and_a_refusal_is_shown(repo, save, server, visit):
    save({"*.txt": "1", "b.txt": "1"})
    repo.write({"*.txt": "2", "b.txt": "2"})
    page = visit(server.url)
    press(page, "What changed since")
    page.locator(".file", has_text="*.txt").get_by_role("button").click()
    press(page, "Restore 1 file")
    shows(page, "Restored.", "dialog")
    assert (repo.read("*.txt"), repo.read("b.txt")) == ("1", "2")
    press(page, "Close")
    expect(page.locator(".file")).to_have_count(1)

    repo.git("add", "b.txt")
    repo.write({".git/index.lock": ""})
    press(page, "Restore")
    press(page, "Restore 1 file")
    shows(page, "Git is busy", "dialog")
    assert repo.read("b.txt") == "2"


def test_it_follows_a_working_agent(repo, server, visit):
    page = visit(server.url)
    shows(page, "Nothing has happened yet")
    agent = story.Actor(repo)
    agent.start("Add a file")
    agent.edits("First.", "a.txt", "one\n")
    row(page, "a.txt").click()
    press(page, "Revert this step")
    shows(page, "may still be at work", "dialog")
    press(page, "Cancel")
    go(page, "Sessions")
    page.locator(".fold > summary", has_text="added").click()
    shows(page, "one", ".plus")
    agent.runs("Second.", "ls", {})
    shows(page, "Second.")
    expect(page.locator(".plus")).to_be_visible()
    server.close()
    shows(page, "Offline", "#top")


def test_proposals_are_approved_in_ones_own_words_or_rejected(repo, server, visit):
    for text in ["Edited an old migration", "Skipped the linter today"] * 3:
        remember(repo.project(), text, kind="violation")
    page = visit(server.url)
    go(page, "Memory")
    page.get_by_role("button", name="Reject").first.click()
    shows(page, "linter", ".decided")
    expect(page.locator(".proposal")).to_have_count(1)
    page.get_by_label("Wording").fill("Never edit a migration")
    press(page, "Approve")
    expect(row(page, "Never edit a migration")).to_be_visible()
    assert repo.json("promote", "list") == []
    assert repo.json("log", "--kind", "fact")[0]["data"]["must_apply"]


def test_the_keyboard_moves_through_rows_pages_views_and_themes(repo, address, visit):
    repo.project().ledger.extend(Record("risk", f"event {n}.") for n in range(70))
    page = visit(address())
    shows(page, "event 69.", ".detail")
    for key, event in (("j", 68), ("ArrowDown", 67), ("k", 68)):
        page.keyboard.press(key)
        shows(page, f"event {event}.", ".detail")
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.locator(".row")).to_have_count(20)
    page.keyboard.press("j")
    shows(page, "event 19.", ".detail")

    background = "getComputedStyle(document.body).backgroundColor"
    light = page.evaluate(background)
    page.emulate_media(color_scheme="dark")
    assert page.evaluate(background) != light
    page.keyboard.press("t")
    assert page.evaluate(background) == light

    page.keyboard.press("?")
    shows(page, "Search this view", "dialog")
    page.keyboard.press("Escape")
    expect(page.locator("dialog")).to_have_count(0)
    page.keyboard.press("3")
    shows(page, "Nothing was spent")
    page.keyboard.press("/")
    expect(page.get_by_role("searchbox")).to_be_focused()
    page.keyboard.type("t1j")
    expect(page.get_by_role("searchbox")).to_have_value("t1j")


def test_without_the_token_the_page_shows_nothing(save, server, visit):
    save({"a.txt": "1"}, "private work")
    page = visit(server.address)
    shows(page, "needs its token")
    assert "private work" not in page.content()
    page.goto(server.url)
    shows(page, "private work")
    assert server.token not in page.url
    page.reload()
    shows(page, "private work")


def test_an_export_is_read_only_and_says_what_it_leaves_out(
    repo, save, token, visit, tmp_path, monkeypatch
):
    agent = story.Actor(repo)
    agent.start()
    agent.edits("Configuring.", ".env", "DOOR=plainword\n")
    for n in range(4):
        save({"a.py": f"n = {n}\nkey = '{token}'\n"}, f"step {n}")
    repo.sentry("forget", remember(repo.project(), "Better forgotten").id)
    monkeypatch.setattr(export, "MAX_DIFFS", 1)
    monkeypatch.setattr(export, "MAX_EVENTS", 3)
    file = tmp_path / "report.html"
    export.export(repo.project(), str(file))
    assert not [text for text in (token, "plainword", "Better forg") if text in file.read_text()]
    page = visit(file.as_uri())
    shows(page, "events before the newest 3; the diffs of 2 older events", "#banners")
    shows(page, "[REDACTED:github-token]")
    expect(page.get_by_role("button", name="Restore")).to_have_count(0)
    row(page, "step 2").click()
    shows(page, "does not hold these lines")


def test_an_export_replaces_only_an_export(repo):
    for _ in range(2):
        assert repo.json("dashboard", "--export", "report.html")["left_out"] == []
    assert "exists" in repo.sentry("dashboard", "--export", "README.md", code=1).stderr
    assert repo.read("README.md") == "# Demo\n"
    assert "no folder" in repo.sentry("dashboard", "--export", "no/report.html", code=2).stderr
    assert "name" in repo.sentry("dashboard", "--export", "", code=2).stderr


def test_a_plugins_panel_is_shown_as_text(repo, visit, tmp_path):
    repo.run(sys.executable, "-m", "venv", "--without-pip", tmp_path / "env")
    (site,) = tmp_path.glob("env/lib/python*/site-packages")
    Sandbox(site).write(
        {
            "base.pth": f"import site; site.addsitedir({sysconfig.get_path('purelib')!r})",
            "demo-1.dist-info/METADATA": "Metadata-Version: 2.1\nName: demo\nVersion: 1\n",
            "demo-1.dist-info/entry_points.txt": "[gitsentry.panels]\ndemo = demo_panel\n",
            "demo_panel.py": "from gitsentry.plugins.api import *\n@hookimpl\ndef panel():\n"
            f"    return Panel('Builds', ['name', 'failures'], [[{HOSTILE!r}, 0]])\n",
        }
    )
    program = (tmp_path / "env/bin/python", "-m", "gitsentry")
    repo.run(*program, "plugin", "enable", "demo")
    with closing(Server(repo.path, program)) as server:
        page = visit(server.url)
        go(page, "Health")
        expect(page.locator(".card", has_text="Builds").locator("td")).to_have_text([HOSTILE, "0"])
