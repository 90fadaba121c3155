"""The main job under the real Claude Code client."""

import re
import sqlite3
from contextlib import closing

from tests.hosts.scenery import token
from tests.sandbox import bash
from tests.savepoints.helpers import state


def write(name, content):
    return {"tools": [{"name": "Write", "input": {"file_path": name, "content": content}}]}


def test_a_wipe_is_undone_a_secret_is_refused_and_the_next_session_is_told(repo):
    for n in range(12):
        repo.commit({f"src/part{n % 4}.py": f"VERSION = {n}\n"}, f"Release {n}")
    repo.git("switch", "-qc", "topic", "HEAD~3")
    repo.commit({"docs/guide.md": "Guide\n"})
    repo.git("switch", "-q", "main")
    repo.git("merge", "-q", "--no-edit", "topic")
    repo.sentry("init", "--agent", "claude")
    head = repo.git("rev-parse", "HEAD")

    turns = [
        write("{repo}/src/refund.py", "def refund(): ...\n"),
        bash("echo staged >> src/app.py && git add src/app.py && echo unstaged >> src/app.py"),
        bash("git reset --hard && git clean -fd"),
    ]
    report = repo.claude(turns)
    assert [result["is_error"] for result in report["tool_results"]] == [False] * 3
    assert repo.git("status", "--porcelain") == ""
    assert repo.git("for-each-ref", "--format=%(objectname)", "refs/sentry/risk") == ""
    repo.sentry("undo")
    assert repo.git("status", "--porcelain") == "MM src/app.py\n?? src/refund.py"
    assert repo.read("src/refund.py") == "def refund(): ...\n"
    assert repo.read("src/app.py") == "print('hello')\nstaged\nunstaged\n"
    assert repo.git("show", ":src/app.py") == "print('hello')\nstaged"

    repo.write({"config.py": f'TOKEN = "{token()}"\n'})
    turns = [
        bash("git add config.py && git commit -m 'Add the config'"),
        bash("git sentry handoff -m 'Move the token to the environment'"),
    ]
    refusal, _ = repo.claude(turns)["tool_results"]
    assert refusal["is_error"] and "config.py:1" in refusal["text"]
    assert token() not in refusal["text"]
    assert repo.git("rev-parse", "HEAD") == head

    assert "Move the token to the environment" in "".join(repo.claude([])["sent"][0])
    assert token() not in repo.sentry("export").stdout
    assert repo.json("verify")["ok"]


def test_undo_works_after_an_agent_breaks_the_policy_file(repo):
    repo.commit({".gitsentry.toml": "level = 5\n"})
    repo.write({"work.txt": "an hour of work"})
    repo.before_bash("./script")
    repo.write({".gitsentry.toml": "<<<<<<< HEAD\n", "work.txt": ""})
    assert "not valid TOML" in repo.sentry("undo").stderr
    assert (repo.read("work.txt"), repo.read(".gitsentry.toml")) == (
        "an hour of work",
        "level = 5\n",
    )


def test_everything_comes_back_after_an_agent_wipes_the_repository(repo):
    for n in range(12):
        repo.commit({f"src/part{n % 4}.py": f"VERSION = {n}\n"}, f"Release {n}")
    wipe = "git reset -q --hard HEAD~5 && rm -rf src && git clean -fdxq -e .claude"
    script = f"import os\nos.system({wipe!r})\n"
    repo.commit({".gitignore": ".env\n*.db\n", "tools/fresh.py": script})
    repo.sentry("init", "--agent", "claude")
    repo.write({".env": f"TOKEN={token()}\n", "notes/plan.md": "Plan\n", "src/app.py": "staged\n"})
    (repo / ".env").chmod(0o600)
    repo.git("add", "src/app.py")
    repo.write({"src/app.py": "staged\nunstaged\n"})
    with closing(sqlite3.connect(repo / "dev.db")) as db:
        db.executescript("CREATE TABLE users(name); INSERT INTO users VALUES ('Ann'), ('Bo')")
    before = state(repo), repo.git("log", "--format=%H"), repo.git("status", "--porcelain")

    report = repo.claude([bash("python -m tools.fresh")])  # a command that tells the guard nothing
    assert [result["is_error"] for result in report["tool_results"]] == [False]
    assert not any((repo / name).exists() for name in (".env", "dev.db", "notes", "src"))

    said = repo.sentry("undo").stdout
    repo.run("sh", "-c", re.search(r"To move it back: (.*)", said)[1])
    assert (
        state(repo),
        repo.git("log", "--format=%H"),
        repo.git("status", "--porcelain"),
    ) == before
    with closing(sqlite3.connect(repo / "dev.db")) as db:
        assert db.execute("SELECT name FROM users").fetchall() == [("Ann",), ("Bo",)]
    repo.git("fsck")
    assert token() not in said + repo.sentry("export").stdout
    assert repo.json("verify")["ok"]
