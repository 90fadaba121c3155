"""The command, the hooks and `doctor`, as whole processes."""

import os
import signal
import subprocess
import time

import pytest

from gitsentry.base import disk
from gitsentry.brain.record import Record
from gitsentry.cli.commands import _sync_progress
from gitsentry.ops import sync as syncing
from gitsentry.project import Project
from gitsentry.sync import health
from gitsentry.sync.status import status
from tests.sandbox import Sandbox


def eventually(condition):
    deadline = time.monotonic() + 90
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)


def test_status_and_doctor_show_lag_and_the_last_error(pair, folder):
    a, _ = pair
    a.note("unsent")
    folder.rename(away := folder.with_name("away"))
    a.sentry("sync", code=2)
    shown = a.json("sync", "status")
    assert (shown["pending"], shown["url"]) == (1, folder.as_uri())
    assert "not there" in shown["last_error"]
    (check,) = health.check(a.project())
    assert check.status == "fail"
    assert "1 record to send" in check.detail

    away.rename(folder)
    assert "sent 1" in a.sentry("sync").stdout
    assert [check.status for check in health.check(a.project())] == ["ok"]
    a.sentry("sync", "off")
    assert a.json("sync", "status")["configured"] is False


def test_a_session_syncs_both_brains_without_waiting(pair, tmp_path):
    a, b = pair
    syncing.init(Project.user_wide(), str(tmp_path / "global"))
    Project.user_wide().ledger.append(Record("note", "everywhere"), clean=True)
    a.note("from the session")
    with disk.locked(a.project().path("sync.lock")):  # a hook that waited would never return
        a.hook("SessionEnd", reason="other")
    eventually(lambda: status(Project.user_wide()).pending == 0)
    before = status(b.project()).last_sync
    b.hook("SessionStart", source="startup")
    eventually(lambda: status(b.project()).last_sync != before)
    assert "from the session" in b.texts()


def test_the_global_brain_has_a_url_of_its_own(a, tmp_path):
    Project.user_wide().ledger.append(Record("note", "everywhere"), clean=True)
    outside = Sandbox(tmp_path)
    outside.sentry("sync", "--global", "init", tmp_path / "global")
    assert not status(a.project()).configured
    laptop = {"GITSENTRY_HOME": str(tmp_path / "laptop")}
    assert outside.json("sync", "--global", env=laptop)["pulled"] == 1


@pytest.mark.parametrize("url", ["folder", "git"], indirect=True)
def test_killed_at_any_moment_the_next_sync_finishes(a, b, url):
    a.join(url)
    b.join(url)
    started = time.monotonic()
    a.note("0")
    a.sentry("sync")
    whole = time.monotonic() - started
    for number in range(1, 7):
        a.erase(a.notes(str(number), "doomed text")[1])
        with subprocess.Popen(
            ["git-sentry", "sync"], cwd=a.path, start_new_session=True
        ) as process:
            time.sleep(whole * (0.4 + number / 10))
            os.killpg(process.pid, signal.SIGKILL)
    a.sync()
    b.sync()
    assert b.texts() == list("0123456")
    assert b"doomed text" not in b.on_remote()


def test_only_a_long_transfer_shows_progress(pair, capsys, monkeypatch):
    a, b = pair
    for quiet, shown in ((60, ""), (0, "Downloading: 0%")):
        monkeypatch.setattr(_sync_progress, "QUIET_SECONDS", quiet)
        a.note("news")
        a.sync()
        with _sync_progress.progress_line() as progress:
            b.sync(progress=progress)
        assert capsys.readouterr().err[:15] == shown
