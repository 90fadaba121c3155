"""What a session made is its own to remove. Containers and databases exist only in payloads."""

import os
import time

import pytest

from gitsentry.hosts import claude
from gitsentry.hosts.pipeline import answer_agent
from tests.guard.test_hook import faults_raise  # noqa: F401

ID = "3f9c1e07ab42" + "0" * 52


def hook(repo, event, command, session="s1", **more):
    payload = {"hook_event_name": event, "session_id": session, "cwd": str(repo.path)}
    call = {"tool_name": "Bash", "tool_input": {"command": command}}
    return answer_agent(claude.read(payload | call | more))


def asks(repo, command, session="s1"):
    return hook(repo, "PreToolUse", command, session).decision == "ask"


def does(repo, command):
    asks(repo, command)
    repo.run("bash", "-c", command)
    hook(repo, "PostToolUse", command)


def reports(repo, command, stdout="", **more):
    hook(repo, "PostToolUse", command, tool_response={"stdout": stdout, "stderr": ""}, **more)


@pytest.fixture
def thesis(home):
    (file := home / "thesis.md").write_text("years of work")
    os.utime(file, (time.time() - 60,) * 2)
    return file


def test_files_and_folders(repo, thesis):
    does(repo, "python3 -m venv --without-pip ~/envs/try && git log -p > ~/fix.patch")
    does(repo, "echo more > ~/envs/note")
    for own in ("rm -rf ~/envs/try", "rm -r ~/envs", "rm ~/*.patch", "echo x > ~/fix.patch"):
        assert not asks(repo, own), own
    for other in ("rm ~/fix.patch ~/thesis.md", "rm ~/*", "rm -r ~/envs/$X", "rm -r ~/envs/.."):
        assert asks(repo, other), other
    assert asks(repo, "rm ~/fix.patch", session="s2")


def test_a_file_from_the_write_tool(repo, home):
    write = {"tool_name": "Write", "tool_input": {"file_path": f"{home}/a.md", "content": "a"}}
    hook(repo, "PreToolUse", "", **write)
    (home / "a.md").write_text("a")
    hook(repo, "PostToolUse", "", **write)
    assert not asks(repo, "rm ~/a.md")


def test_within_one_call(repo, thesis):
    assert not asks(repo, "mkdir ~/try && ./build ~/try; rm -rf ~/try")
    assert asks(repo, "rm -rf ~/try; mkdir ~/try")
    assert asks(repo, "mkdir ~/try; mv ~/thesis.md ~/try; rm -rf ~/try")
    assert asks(repo, "touch ~/thesis.md && rm ~/thesis.md")


@pytest.mark.parametrize(
    "steps",
    [
        ["mkdir ~/out", "mv ~/thesis.md ~/out"],
        ["echo edited >> ~/thesis.md && mv ~/thesis.md ~/out"],
        ["mkdir ~/out", "cp ~/thesis.md ~/out", "rm ~/thesis.md"],
        [
            "mkdir ~/out",
            "python3 -c \"import os; os.chdir('$HOME'); os.rename('thesis.md', 'out/t')\"",
        ],
    ],
)
def test_never_what_existed_before(repo, thesis, steps):
    for step in steps:
        does(repo, step)
    assert asks(repo, "rm -rf ~/out")


def test_never_what_someone_else_wrote(repo, home):
    (home / "old").mkdir()
    does(repo, "mkdir -p ~/old ~/out")
    asks(repo, "mkdir ~/refused")
    (home / "refused").mkdir()
    assert not asks(repo, "rm -r ~/out")
    time.sleep(0.03)
    (home / "out/mine.md").write_text("by the user")
    assert all(asks(repo, f"rm -r ~/{name}") for name in ("old", "out", "refused"))


def test_containers_images_and_databases(repo):
    reports(repo, "docker run -d --name db postgres; sleep 1", f"{ID}\n")
    reports(repo, "docker build -t app:latest . && createdb -h localhost trial")
    for own in ("docker rm -f db", f"docker container rm {ID[:12]}", "docker image rm app"):
        assert not asks(repo, own), own
    assert not asks(repo, "dropdb -h localhost trial")
    assert not asks(repo, "docker run --name once alpine true && docker rm once")
    for other in (
        "docker rm db other",
        "docker -H ssh://prod rm db",
        "export DOCKER_CONTEXT=prod; docker rm db",
        "ssh prod docker rm db",
        "docker volume rm db",
        "dropdb -h prod trial",
        "docker run --name once alpine true; docker rm once",
    ):
        assert asks(repo, other), other
    reports(repo, "docker rm -f db")
    assert asks(repo, "docker rm -f db")


def test_a_name_that_was_taken_is_no_evidence(repo):
    reports(repo, "docker run -d --name db postgres 2>/dev/null || docker start db", "db\n")
    reports(repo, "docker run --name db postgres | tail -1")
    reports(repo, "docker run -d --name db postgres", error="Exit code 125")
    assert asks(repo, "docker rm -f db")
