"""What the page shows when something needs a person."""

import shutil

from tests.dashboard.test_page import go, shows


def test_sync_is_shown_working_and_then_failing(repo, server, visit, tmp_path):
    remote = tmp_path / "remote.git"
    repo.git("init", "-q", "--bare", str(remote))
    repo.sentry("sync", "init", remote)
    page = visit(server.url)
    go(page, "Health")
    shows(page, str(remote))
    shutil.rmtree(remote)
    repo.sentry("sync", code=2)
    page.reload()
    shows(page, "Failing")


def test_a_stopped_session_appears_in_a_banner(repo, server, visit):
    page = visit(server.url)
    call = {"tool_name": "Bash", "tool_input": {"command": "npm test"}}
    for n in range(6):
        repo.hook("PreToolUse", tool_use_id=f"t{n}", **call)
        repo.hook("PostToolUseFailure", tool_use_id=f"t{n}", error="Exit code 1", **call)
    shows(page, "The circuit breaker stopped a session: `npm test` has failed 6 times", "#banners")
