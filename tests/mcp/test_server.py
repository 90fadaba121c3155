import asyncio
import json
import os
import random
import re
import string
import subprocess
from contextlib import contextmanager

import httpx2
import pytest
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

from gitsentry.mcp.server import build

NAMES = """changes revert why memories correct forget rate
check_git check_context check_rules size_task scan_security remember recall
recall_context route handoff health checkpoint restore peek locate symbol""".split()
TOKEN = "only-for-this-test"


@pytest.fixture(autouse=True)
def keywords_only(home, monkeypatch):
    monkeypatch.setenv("GITSENTRY_MODEL_DOWNLOAD", "false")


def fake_token():
    return "glpat-" + "".join(random.Random(1).choices(string.ascii_letters + string.digits, k=20))


def session(server, script):
    async def run():
        async with Client(server) as client:

            async def call(name, failing=False, **arguments):
                result = await client.call_tool(name, arguments)
                text = result.content[0].text
                assert result.is_error == failing, text
                return json.loads(text) if text[0] in "[{" else text

            call.client = client
            return await script(call)

    return asyncio.run(run())


@contextmanager
def over_http(repo, **env):
    command = ["git-sentry", "mcp", "--http", "--port", "0"]
    options = {"cwd": repo.path, "env": os.environ | env, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, **options) as server:
        try:
            yield re.search(r"http://\S+", server.stderr.readline())[0]
        finally:
            server.kill()


def tour(repo):
    async def script(call):
        assert sorted(t.name for t in (await call.client.list_tools()).tools) == sorted(NAMES)
        stored = await call(
            "remember", text="Refunds must be idempotent", kind="incident", files=["src/app.py"]
        )
        assert (await call("recall", query="refund"))["hits"][0]["id"] == stored["id"]
        repo.sentry("remember", "Invoices are numbered by the database")
        assert "Invoices" in (await call("recall", query="invoice numbers"))["hits"][0]["text"]
        assert "idempotent" in await call("route", text="make refunds idempotent")
        wrong = await call("remember", text="We deploy on Fridays", must_apply=True)
        right = await call("correct", id=wrong["id"], text="We deploy on Tuesdays")
        assert [found["id"] for found in await call("memories", kind="fact")] == [right["id"]]
        assert "Tuesdays" in await call("route", text="hello")
        assert await call("rate", id=right["id"], useful=False) == right
        assert await call("forget", id=right["id"]) == right
        assert await call("memories", kind="fact") == []

        repo.write({"draft.txt": "work"})
        saved = await call("checkpoint", message="draft")
        assert (await call("check_git"))["git"]["untracked"] == ["draft.txt"]
        assert "Half done" in (await call("handoff", summary="Half done"))["prompt"]
        context = await call("recall_context", files=["src/app.py"])
        assert "Half done" in context["handoffs"][0]
        assert "idempotent" in context["incidents"][0]
        (repo / "draft.txt").unlink()
        assert (await call("restore", id=saved["id"]))["written"] == ["draft.txt"]
        assert (await call("restore"))["removed"] == ["draft.txt"]

        (finding,) = await call("scan_security", text=f"key = '{fake_token()}'")
        assert fake_token() not in str(finding)
        assert (await call("size_task", command="git reset --hard"))["destructive"]
        assert (await call("check_rules"))["ok"]
        assert "unknown" in await call("check_context")
        assert "problems" in await call("health")
        assert "1 print('hello')" in await call("peek", path="src/app.py")

    return script


def test_every_tool_over_stdio(repo):
    server = StdioServerParameters(
        command="git", args=["sentry", "mcp"], cwd=repo.path, env=dict(os.environ)
    )
    session(server, tour(repo))


def test_every_tool_over_http(repo):
    with over_http(repo, GITSENTRY_MCP_TOKEN=TOKEN) as url:
        http = httpx2.AsyncClient(
            headers={"Authorization": f"Bearer {TOKEN}"}, timeout=120, trust_env=False
        )
        session(streamable_http_client(url, http_client=http), tour(repo))


def test_http_refuses_a_missing_token_and_foreign_pages(repo):
    with over_http(repo) as url, httpx2.Client(timeout=120, trust_env=False) as http:
        good = {"Authorization": f"Bearer {repo.read('.git/sentry/mcp-token')}"}

        def status(headers):
            ping = {"jsonrpc": "2.0", "id": 1, "method": "ping"}
            accept = {"Accept": "application/json, text/event-stream"}
            return http.post(url, json=ping, headers=accept | headers).status_code

        assert status(good) == 200
        assert status({}) == status({"Authorization": "Bearer wrong"}) == 401
        assert status(good | {"Origin": "http://elsewhere.example"}) == 403
        assert status(good | {"Host": "elsewhere.example"}) == 421


def test_the_list_is_short_and_honest(repo):
    async def script(call):
        return (await call.client.list_tools()).tools

    tools = session(build(repo.project()), script)
    listing = [tool.model_dump_json(exclude_none=True, by_alias=True) for tool in tools]
    assert len("".join(listing)) < 8000
    writers = {
        t.name: t.annotations.destructive_hint for t in tools if not t.annotations.read_only_hint
    }
    adding = dict.fromkeys(("remember", "correct", "rate", "handoff", "checkpoint"), False)
    assert writers == adding | dict.fromkeys(("restore", "revert", "forget"), True)


def test_tools_stay_inside_and_obey_permissions(repo, tmp_path):
    (tmp_path / "outside.txt").write_text("private")
    (repo / "link").symlink_to(tmp_path / "outside.txt")
    repo.write({"hr/pay.csv": fake_token(), "config.py": f"KEY = '{fake_token()}'\n"})
    saved = repo.json("checkpoint")["id"]
    repo.write({"src/app.py": "changed"})

    async def script(call):
        for path in ("../outside.txt", str(tmp_path / "outside.txt"), "link", ".git/config"):
            assert "outside" in await call("peek", failing=True, path=path)
            await call("scan_security", failing=True, paths=[path])
        assert fake_token() not in await call("peek", path="config.py")
        assert len(await call("scan_security")) == 2

        repo.sentry("config", "permissions.read.deny", "hr/**")
        repo.sentry("config", "permissions.write.deny", "src/**")
        await call("peek", failing=True, path="src/../hr/pay.csv")
        assert [found["path"] for found in await call("scan_security")] == ["config.py"]
        await call("restore", failing=True, id=saved)

    session(build(repo.project()), script)
    assert repo.read("src/app.py") == "changed"


def test_claude_code_stores_and_recalls(repo):
    repo.sentry("init", "--agent", "claude")

    def turn(name, **arguments):
        return {"tools": [{"name": f"mcp__gitsentry__{name}", "input": arguments}]}

    turns = [turn("remember", text="Staging resets every Monday"), turn("recall", query="staging")]
    report = repo.claude(turns, args=["--allowedTools", "mcp__gitsentry"])
    assert "resets every Monday" in report["tool_results"][1]["text"]
    assert repo.json("recall", "staging")[0]["text"] == "Staging resets every Monday"
