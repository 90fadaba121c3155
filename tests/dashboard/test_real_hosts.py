"""The page over what the real clients did, each run against a scripted API."""

import re
import sys

import pytest
from playwright.sync_api import expect

from tests.dashboard.user import confirm, go, press, row, shows
from tests.hosts.test_real_clients import drive, write
from tests.sandbox import bash

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs a network namespace")


def test_a_session_that_its_budget_stopped_goes_on_after_resume(repo, server, visit):
    repo.sentry("init", "--agent", "claude")
    repo.git("config", "sentry.breaker.max-cost", "1")
    dear = [bash(f"sleep 0.2; echo {n}", usage={"output_tokens": 100_000}) for n in range(4)]
    run = repo.claude(dear, prompts=["Count to four"])
    assert run["turns_left"]
    again = ["--allowedTools", "Bash", "--resume", run["runs"][0]["result"]["session_id"]]
    last = [bash("echo 4 > four.txt"), {"text": "Counted."}]
    assert repo.claude(last, args=again)["turns_left"] == 2

    page = visit(server.url)
    shows(page, "Count to four", "#banners")
    press(page, "Resume")
    expect(page.locator("#banners")).to_be_empty()
    assert repo.claude(last, args=again)["turns_left"] == 0
    go(page, "Sessions")
    shows(page, "Counted.", ".detail")
    expect(page.locator(".notice.bad, .badge.bad, .tag.bad")).to_have_count(0)


def test_a_persons_edit_between_prompts_is_theirs_and_outlives_a_revert(repo, server, visit):
    lines = "".join(f"line {n}\n" for n in range(9))
    repo.commit({"notes.txt": lines})
    repo.sentry("init", "--agent", "claude")
    run = repo.claude([bash("sed -i s/'line 0'/agent/ notes.txt")], prompts=["Change the first"])
    repo.write({"notes.txt": repo.read("notes.txt").replace("line 4", "mine")})
    again = ["--allowedTools", "Bash", "--resume", run["runs"][0]["result"]["session_id"]]
    repo.claude([bash("echo more >> notes.txt")], prompts=["Add a last"], args=again)

    page = visit(server.url)
    press(page, "Changes")
    expected = ("Add a last", "echo more", "by hand", "Change the first", "sed -i")
    expect(page.locator(".asked h3, .row .title")).to_have_text(list(map(re.compile, expected)))
    row(page, "echo more").click()
    press(page, "Revert this session")
    confirm(page, "Revert 1 file")
    assert repo.read("notes.txt") == lines.replace("line 4", "mine")


@pytest.mark.parametrize("host", ["claude", "codex", "gemini", "opencode"])
def test_a_hosts_own_transcript_is_replayed_beside_its_changes(repo, server, visit, host):
    repo.sentry("init", "--agent", host)
    prompt = "Write the work down"
    if host == "claude":
        repo.claude([bash("echo an hour of work > work.txt")], prompts=[prompt])
    else:
        drive(repo, host, [write(host, "work.txt", "an hour of work")], prompt=prompt)
    page = visit(server.url)
    shows(page, prompt, ".asked")
    row(page, "1 file").click()
    shows(page, "done", ".reply")
    go(page, "Sessions")
    expect(page.locator(".row .title")).to_contain_text([prompt])
    expect(page.locator("section.turn")).to_have_count(2)
    expect(page.locator("section.turn").last).to_contain_text("done")
    page.locator("section.turn .fold > summary", has_text="added").click()
    shows(page, "an hour of work", ".plus")
