"""The main jobs, as whole processes. CI also runs these on Windows, on the newest Python, at the
lowest versions of the libraries, and without the libraries that some platforms lack."""

import json
import os
import shutil
import stat
import subprocess
import sys
import threading
from contextlib import closing
from importlib.util import find_spec

import apsw
import pytest

from gitsentry.base import disk
from gitsentry.recorder import prices, store
from gitsentry.recorder.model import Usage
from tests.hosts.scenery import refuses_a_secret, token
from tests.sandbox import Sandbox


def decision(answer):
    return answer.get("permissionDecision")


def test_a_wipe_by_an_agent_is_undone(repo):
    repo.sentry("init", "--agent", "claude")
    work = {"src/app.py": "print('edited')\r\n", "new/café.txt": "only copy\n"}
    repo.write(work)
    (repo / "README.md").chmod(stat.S_IREAD)
    assert decision(repo.before_bash("git reset --hard && git clean -fd")) is None
    repo.git("reset", "-q", "--hard")
    repo.git("clean", "-fdq")
    (repo / "src/app.py").chmod(stat.S_IREAD)
    repo.sentry("undo")
    assert {name: repo.read(name) for name in work} == work
    assert repo.json("maintain") is not None and not repo.project().faults()
    repo.sentry("verify")


def test_the_guard_and_the_secret_check_refuse(repo):
    assert decision(repo.before_bash("rm -rf .git")) == "deny"
    write = {"file_path": str(repo / "conf.py"), "content": f'KEY = "{token()}"\n'}
    assert decision(repo.hook("PreToolUse", tool_name="Write", tool_input=write)) == "deny"
    repo.write({".env.prod": "DB_PASSWORD=" + "vq8Zr2" + "Lx41pTn\n"})
    repo.git("add", "-A")
    assert ".env.prod" in repo.sentry("git-hook", "pre-commit", code=1).stderr


def test_the_users_own_rules_are_obeyed(repo):
    pattern = "acme-(?P<secret>[0-9]{12})"
    repo.write({".gitsentry.toml": f"[[secrets.rules]]\nid = 'acme'\npattern = '{pattern}'\n"})
    repo.write({"notes.txt": "acme-" + "402918375610\n"})
    assert "acme" in repo.sentry("scan", "notes.txt", code=1).stdout


@pytest.mark.skipif(not shutil.which("sh"), reason="git's hooks need a POSIX shell")
def test_git_runs_the_hooks(repo):
    repo.sentry("init", "--agent", "claude")
    assert refuses_a_secret(repo)
    assert repo.json("doctor")["ok"]


def test_a_note_is_found_and_synced(repo, tmp_path):
    repo.sentry("remember", "Refunds must be idempotent")
    assert "idempotent" in repo.sentry("recall", "refund").stdout
    (tmp_path / "remote").mkdir()
    if not find_spec("pyrage"):
        assert "needs pyrage" in repo.sentry("sync", "init", tmp_path / "remote", code=2).stderr
        return
    other = Sandbox.create(tmp_path / "other")
    for machine in (repo, other):
        machine.sentry("sync", "init", tmp_path / "remote")
        machine.sentry("sync")
    assert "idempotent" in other.sentry("log").stdout


def test_code_is_located_and_a_model_is_priced(repo):
    repo.commit({"pay.py": "def refund(order):\n    pass\n"})
    assert repo.json("symbol", "refund")["definitions"][0]["path"] == "pay.py"
    usage, when = Usage(input_tokens=1000), "2026-06-01T00:00:00.000Z"
    with closing(apsw.Connection(":memory:")) as db:
        db.execute(store._SCHEMA)
        assert prices.price(db, "claude-sonnet-4-5", usage, when, {}) == pytest.approx(0.003)


def test_the_mcp_server_answers(repo):
    client = {"name": "test", "version": "1"}
    params = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}
    request = {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": params}
    argv, pipe = [sys.executable, "-m", "gitsentry", "mcp"], subprocess.PIPE
    with subprocess.Popen(argv, cwd=repo.path, stdin=pipe, stdout=pipe, text=True) as server:
        print(json.dumps(request), file=server.stdin, flush=True)
        assert "tools" in json.loads(server.stdout.readline())["result"]["capabilities"]


def test_parallel_hooks_all_answer(repo):
    repo.write({"README.md": "edited"})
    answers = []

    def call(number):
        answers.append(repo.before_bash(f"rm file-{number}", session=f"s{number}"))

    threads = [threading.Thread(target=call, args=[number]) for number in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert [decision(answer) for answer in answers] == [None] * 4
    assert repo.json("checkpoints") and not repo.project().faults()


def test_a_file_is_replaced_while_it_is_read(tmp_path):
    path, seen, done = os.fspath(tmp_path / "state"), set(), threading.Event()
    disk.write_atomic(path, b"0" * 100)

    def read():
        while not done.wait(0.001):
            seen.add(len(disk.read_bytes(path)))

    (reader := threading.Thread(target=read)).start()
    try:
        for number in range(200):
            disk.write_atomic(path, b"%100d" % number, durable=False)
        assert reader.is_alive()
    finally:
        done.set()
        reader.join()
    assert seen == {100}
