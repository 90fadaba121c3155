import random
from contextlib import closing

import pytest
from playwright.sync_api import expect

from gitsentry.detect.rules import checksums, formats, shape
from gitsentry.savepoints.checkpoint import checkpoint
from tests.dashboard.served import Server, chromium
from tests.sandbox import tool

expect.set_options(timeout=30_000)


@pytest.fixture(autouse=True)
def no_download(home, monkeypatch):
    monkeypatch.setenv("GITSENTRY_MODEL_DOWNLOAD", "false")


@pytest.fixture
def token():
    example = shape.example(formats.FORMATS["github-token"], random.Random(7))
    return checksums.sign("github-token", example)


@pytest.fixture
def save(repo):
    def write_and_save(files, message=""):
        repo.write(files)
        return checkpoint(repo.project(), reason="manual", message=message).point.id

    return write_and_save


@pytest.fixture
def server(repo):
    with closing(Server(repo.path)) as running:
        yield running


@pytest.fixture(params=["served", "exported"])
def address(request, repo, tmp_path):
    """Gives the dashboard's address, in each of its forms, once the repository is ready."""

    def exported():
        repo.sentry("dashboard", "--export", tmp_path / "report.html")
        return (tmp_path / "report.html").as_uri()

    return (
        exported if request.param == "exported" else lambda: request.getfixturevalue("server").url
    )


# Playwright holds this thread's event loop, which the tests outside this package need.
@pytest.fixture(scope="package")
def browser():
    with chromium(tool("chromium")) as running:
        yield running


@pytest.fixture
def visit(browser):
    """Opens a page. A script error, a breach of policy or an outside request fails the test."""
    faults = []
    context = browser.new_context()

    def open_page(url):
        page = context.new_page()
        own = (url.split("#")[0], "data:")
        page.on("pageerror", faults.append)
        page.on("dialog", faults.append)
        page.on("console", lambda m: "Failed to load" in m.text or faults.append(m.text))
        page.on("request", lambda r: r.url.startswith(own) or faults.append(r.url))
        page.goto(url)
        return page

    yield open_page
    context.close()
    assert not faults
