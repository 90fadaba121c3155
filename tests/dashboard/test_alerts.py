"""What the page shows when something needs a person."""

import shutil

import pytest
from playwright.sync_api import expect

from gitsentry.memory.remember import remember
from gitsentry.ops.handoff import handoff
from gitsentry.sync.keys import Key
from tests.dashboard.story import Actor
from tests.dashboard.user import go, press, row, shows
from tests.sync.conftest import s3 as s3
from tests.sync.conftest import s3_endpoint as s3_endpoint
from tests.sync.machines import Machine
from tests.sync.test_audience import Teammate


@pytest.fixture
def machine(repo, monkeypatch):
    monkeypatch.setenv("GITSENTRY_SYNC_KEY", Key().secret)
    monkeypatch.setenv("GITSENTRY_SYNC_AUTO", "false")
    return Machine(repo.path)


@pytest.fixture(params=["git", "s3"])
def url(request, repo, tmp_path):
    if request.param == "s3":
        client, bucket = request.getfixturevalue("s3")
        return f"s3://{bucket}/brain?endpoint={client.meta.endpoint_url}"
    repo.git("init", "-q", "--bare", remote := str(tmp_path / "remote.git"))
    return remote


def test_the_sync_tile_follows_a_real_remote(machine, url, server, visit, request):
    page = visit(server.url)
    go(page, "Health")
    tile = page.locator(".tile", has_text="Sync")
    expect(tile).to_contain_text("Off")
    machine.join(url)
    expect(tile).to_contain_text("Up to date")
    machine.note("One more")
    expect(tile).to_contain_text("1 to send")
    machine.sync()
    expect(tile).to_contain_text("Up to date")

    if url.startswith("s3:"):
        client, bucket = request.getfixturevalue("s3")
        for stored in client.list_objects_v2(Bucket=bucket)["Contents"]:
            client.delete_object(Bucket=bucket, Key=stored["Key"])
        client.delete_bucket(Bucket=bucket)
    else:
        shutil.rmtree(url)
    machine.sentry("sync", code=2)
    expect(tile).to_contain_text("Failing")


def test_a_teammates_records_carry_the_name(machine, address, visit, tmp_path, monkeypatch):
    sam = Teammate(machine.clone("sam"), monkeypatch)
    machine.join(tmp_path / "remote")
    sam.join(machine, tmp_path / "remote")
    remember(sam.machine.project(), "Refunds go through the queue")
    handoff(sam.machine.project(), "The refund test is flaky")
    sam.sync()
    machine.sync()
    page = visit(address())
    expect(row(page, "is flaky")).to_contain_text("by Sam")
    go(page, "Memory")
    expect(row(page, "the queue")).to_contain_text("by Sam")


def test_a_stopped_session_is_named_and_resumed_from_its_banner(repo, server, visit):
    page = visit(server.url)
    agent = Actor(repo)
    agent.start("Fix the tests")
    for _ in range(6):
        agent.runs("Again.", "npm test", {}, output="Exit code 1", failed=True)
    shows(page, "stopped “Fix the tests” (claude · s1): npm test has failed 6 times", "#banners")
    expect(row(page, "The circuit breaker tripped: npm test")).to_be_visible()
    assert "`" not in page.locator("body").inner_text()

    page.locator("#banners").get_by_role("link", name="Fix the tests").click()
    expect(page.locator(".detail .tag").first).to_have_text("Stopped")
    press(page.locator("#banners"), "Resume")
    expect(page.locator(".detail .tag").first).to_have_text("Open")
    expect(page.locator(".notice.bad, .badge.bad")).to_have_count(0)
