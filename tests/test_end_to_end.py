"""The main job under the real Claude Code client."""

from tests.hosts.scenery import token
from tests.sandbox import bash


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
