"""What each released format stored still opens, whole."""

import json
import os
import tarfile
from pathlib import Path

import pytest

from tests.released.sample import KEY, described
from tests.sandbox import Sandbox


@pytest.fixture(params=["format-1.tar.xz", "format-2.tar.xz"])
def stored(request, tmp_path, monkeypatch):
    monkeypatch.setenv("GITSENTRY_SYNC_KEY", KEY)
    monkeypatch.setenv("GITSENTRY_MODEL_NAME", "none")
    with tarfile.open(Path(__file__).with_name(request.param)) as archive:
        archive.extractall(tmp_path, filter="tar")
    mask = os.umask(0o022)
    yield Sandbox(tmp_path / "repo"), json.loads((tmp_path / "expected.json").read_text())
    os.umask(mask)


def holds(found, expected):
    """Later versions may add keys."""
    return len(found) == len(expected) and all(
        now == now | then for now, then in zip(found, expected, strict=True)
    )


def exported(repo):
    return list(map(json.loads, repo.sentry("export").stdout.splitlines()))


def test_the_brain_and_the_recorder(stored):
    repo, expected = stored
    assert repo.json("verify")["ok"]
    assert holds(exported(repo), expected["records"])
    assert holds(repo.json("sessions"), expected["sessions"])
    assert "Make refunds idempotent" in str(repo.json("replay", "s1")["prompts"])
    found = [hit["text"] for hit in repo.json("recall", "refunds", "--kind", "decision")]
    assert "Refunds go through the queue" not in found
    told = repo.sentry("wake").stdout
    for part in ("The refund test is flaky", "Refunds are sent at once", "flaky login"):
        assert part in told
    repo.sentry("remember", "Written by a later version")
    repo.sentry("maintain")
    assert repo.json("verify")["ok"]


def test_the_save_points(stored):
    repo, expected = stored
    for id, state in expected["points"].items():
        repo.sentry("restore", id)
        assert described(repo) == state


@pytest.mark.parametrize("how", [("init", "../remote"), ("import", "../backup")])
def test_the_sync_remote_and_the_backup(stored, how):
    repo, expected = stored
    repo.git("clone", "-q", ".", "../clone")
    clone = Sandbox(repo.path.parent / "clone")
    clone.sentry("sync", *how)
    assert holds(exported(clone), expected["records"][:-1])


@pytest.mark.parametrize("stored", ["format-2.tar.xz"], indirect=True)
def test_changes_their_authors_and_ignored_files(stored):
    repo, expected = stored
    why = repo.json("why", "fee.py:1")
    assert (why["session"], why["prompt"]) == ("s2", "Add a fee")
    (change,) = expected["changes"]
    repo.sentry("restore", change["id"], "--", ".env")
    assert repo.read(".env") == "DEBUG=1\n"
