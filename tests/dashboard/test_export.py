"""The exported file: what it must not hold, and that all in it leads somewhere."""

import pytest
from playwright.sync_api import expect

from gitsentry.dashboard import export
from gitsentry.memory.forget import forget
from gitsentry.memory.remember import remember
from gitsentry.ops.handoff import handoff
from tests.dashboard.story import Actor
from tests.dashboard.user import go, row, shows


@pytest.fixture
def exported(repo, tmp_path):
    def write():
        export.export(repo.project(), str(file := tmp_path / "report.html"))
        return file

    return write


def test_it_holds_no_forgotten_text(repo, exported):
    old = remember(repo.project(), "The launch is called Bluebird", kind="decision", key="name")
    agent = Actor(repo)
    agent.start("Take a note")
    agent.runs("Noting.", f"git sentry remember '{old.text}'", {})
    handoff(repo.project(), "Ask about Nightjar")
    remember(repo.project(), "The launch has no name", kind="decision", key="name")
    forget(
        repo.project(), [old.id, *(r.id for r in repo.project().catalog.find(kinds=["handoff"]))]
    )
    page = exported().read_text()
    assert "has no name" in page and "Bluebird" not in page and "Nightjar" not in page


def test_it_holds_no_name_or_content_of_an_ignored_file(repo, exported, visit):
    repo.commit({".gitignore": "*.private\nvault/\n"})
    repo.write({"vault/pay roll.csv": "plainword 1\n", "old.private": "plainword 2\n"})
    agent = Actor(repo)
    agent.start("Tidy up")
    agent.edits("Writing.", "merger.private", "plainword 3\n")
    agent.runs("Looking.", "grep -r plain .", {}, output="./old.private:plainword 2")
    agent.runs("Adding.", "echo plainword 4 >> old.private", {"old.private": "plainword 4\n"})
    agent.runs("Building.", "make", {"vault/bonus.csv": "plainword 5\n", "src/app.py": "built\n"})
    agent.turn("Reading.", "Read", {"file_path": str(repo / "vault/pay roll.csv")}, {})
    agent.runs("Cleaning.", "cd vault && rm 'pay roll.csv'", {"vault/pay roll.csv": None})
    agent.end()
    file = exported()
    secrets = ("plainword", "merger", "old.private", "vault", "pay roll", "bonus")
    assert [word for word in secrets if word in file.read_text()] == []
    page = visit(file.as_uri())
    row(page, "make").click()
    shows(page, "built", ".plus")
    expect(page.locator(".file")).to_have_count(1)


def test_nothing_in_it_leads_to_what_it_left_out(repo, exported, visit, monkeypatch):
    for n in range(2):
        agent = Actor(repo, f"s{n}")
        agent.start(f"Task {n}")
        agent.runs("Writing.", "make", {f"f{n}{m}": f"{m}\n" for m in range(32)})
        agent.end()
        remember(repo.project(), f"Refunds take {n} days", kind="fact", key="window")
    for limit in ("MAX_SESSIONS", "MAX_DIFFS"):
        monkeypatch.setattr(export, limit, 1)
    page = visit(exported().as_uri())
    links = set()
    for view in ("Timeline", "Sessions", "Memory"):
        go(page, view)
        for one in page.locator(".row").all():
            one.click()
            page.evaluate("document.querySelectorAll('details').forEach((d) => (d.open = true))")
            for quote in page.locator("button.quote").all():
                quote.click()
            expect(page.locator(".loading, .problem")).to_have_count(0)
            links.update(page.locator("a").evaluate_all("all => all.map((a) => a.href)"))
    assert any("sessions?id=s1" in link for link in links)
    for link in links:
        page.goto(link)
        expect(page.locator(".loading, .problem")).to_have_count(0)


def test_its_search_reads_files_tags_and_kinds(repo, exported, visit):
    remember(repo.project(), "One", files=["src/app.py"])
    remember(repo.project(), "Two", tags=["billing"])
    remember(repo.project(), "Three", kind="incident")
    page = visit(exported().as_uri())
    go(page, "Memory")
    for query, found in (("app.py", "One"), ("Billing", "Two"), ("incident", "Three")):
        page.get_by_role("searchbox").fill(query)
        expect(page.locator(".row .title")).to_have_text([found])
