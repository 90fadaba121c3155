import json
import subprocess

import pytest

from gitsentry.brain.record import Record
from tests.sandbox import Sandbox


def test_log_and_stock_git_show_the_records(repo):
    ledger = repo.project().ledger
    ledger.append(Record("decision", "Use \x1b[31mUTC"))
    ledger.append(Record("incident", "It broke"))
    assert [r["text"] for r in repo.json("log", "--kind", "Incident")] == ["It broke"]
    assert "Use \\x1b[31mUTC" in repo.sentry("log").stdout
    assert "It broke" in repo.sentry("git", "grep", "broke", "brain").stdout


def test_log_follows(repo):
    ledger = repo.project().ledger
    ledger.append(Record("note", "old"))
    command = ["git-sentry", "log", "--follow", "--json"]
    with subprocess.Popen(command, cwd=repo.path, stdout=subprocess.PIPE) as follower:
        try:
            assert json.loads(follower.stdout.readline())["text"] == "old"
            ledger.append(Record("note", "new"))
            assert json.loads(follower.stdout.readline())["text"] == "new"
        finally:
            follower.kill()


@pytest.mark.parametrize("algorithm", ["sha1", "sha256"])
def test_publish_warns_and_forgets_what_was_erased(tmp_path, algorithm):
    repo = Sandbox.create(tmp_path / "r", f"--object-format={algorithm}")
    ledger = repo.project().ledger
    regret = ledger.append(Record("note", "regret"))
    assert "plaintext" in repo.sentry("brain", "publish").stderr
    assert "regret" in repo.git("log", "-p", "sentry/brain")
    ledger.erase([regret.id])
    assert repo.json("brain", "publish")["records"] == 2
    assert "regret" not in repo.git("log", "-p", "sentry/brain")


def test_a_secret_of_the_users_own_format_is_stored_nowhere(repo):
    rule = '[[secrets.rules]]\nid = "badge"\npattern = "badge-[0-9]{6}-[a-z]{4}"\n'
    repo.commit({".gitsentry.toml": rule})
    secret = "badge-" + "804213-qwzx"
    repo.sentry("remember", f"The door opens with {secret}")
    repo.sentry("checkpoint", "-m", f"after trying {secret}")
    repo.hook("UserPromptSubmit", prompt=f"open it with {secret}")
    repo.sentry("handoff", "-m", f"next, use {secret}")
    repo.write({"door.txt": secret})
    for command in (["export"], ["log"], ["checkpoints"], ["diff"], ["replay", "s1"]):
        shown = repo.sentry(*command, "--json" if command != ["diff"] else "--").stdout
        assert secret not in shown and "[REDACTED:badge]" in shown, command
