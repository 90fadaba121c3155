import json
import sys
import time
from pathlib import Path

import pytest

from gitsentry.project import residence
from gitsentry.resident.door import HEARTBEAT
from tests import residents
from tests.residents import until
from tests.sandbox import Sandbox

collect_ignore_glob = ["test_*.py"] if sys.platform == "win32" else []


class Served(Sandbox):
    """A repository whose hooks are installed, and are called as Claude Code calls them."""

    def command(self):
        settings = json.loads(self.read(".claude/settings.local.json"))
        return settings["hooks"]["PreToolUse"][0]["hooks"][0]["command"]

    def hook(self, event, session="s1", env=None, shell=("sh",), at=".", **fields):
        payload = {"hook_event_name": event, "session_id": session, "cwd": str(self / at), **fields}
        done = self.run(*shell, "-c", self.command(), input=json.dumps(payload), env=env, cwd=at)
        assert not done.stderr
        answer = json.loads(done.stdout or "{}")
        return answer | answer.get("hookSpecificOutput", {})

    def calls(self):
        """How many calls the resident has answered."""
        return until(lambda: residence.describe(self.project())).calls

    def pid(self):
        return residents.pid_of(self.project())

    def newest(self, path):
        """The file as the newest save point has it."""
        store = f"--git-dir={self / '.git/sentry/store.git'}"
        ref = self.git(store, "for-each-ref", "--format=%(refname)", "refs/savepoints").split()[-1]
        return self.run("git", store, "show", f"{ref}:{path}", code=None).stdout


@pytest.fixture
def served(repo, tmp_path_factory, monkeypatch):
    residents.allow(monkeypatch, folder := tmp_path_factory.mktemp("run"))
    served = Served(repo.path)
    served.sentry("init", "--agent", "claude")
    residents.ensure(served.project())
    heartbeat = Path(residence.running(served.project()).folder, HEARTBEAT)
    until(lambda: time.time() - heartbeat.stat().st_mtime > 0.8)  # while busy it declines calls
    yield served
    residents.end_all(folder)
