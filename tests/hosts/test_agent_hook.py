import io
import json
import sys
from pathlib import Path

import pytest

from gitsentry.base.errors import Refused
from gitsentry.base.events import Edit
from gitsentry.base.tools import translate
from gitsentry.hosts import agent_hook, approvals
from gitsentry.savepoints.points import list_points
from tests.hosts.scenery import token
from tests.sandbox import Sandbox

PATCH = """\
*** Begin Patch
*** Add File: a.py
+new
*** Update File: b.py
*** Move to: c.py
@@ def f():
 same
-old
+changed
*** Delete File: d.py
*** End Patch
"""
# Host -> the fields that mark its payloads, its event, its shell tool, its write tool.
DIALECTS = {
    "codex": ({}, "PreToolUse", "Bash", None),
    "gemini": ({}, "BeforeTool", "run_shell_command", ("write_file", "file_path", "content")),
    "cursor": ({"cursor_version": "3"}, "preToolUse", "Shell", ("Write", "file_path", "content")),
    "copilot": ({"timestamp": "t"}, "PreToolUse", "Bash", ("Write", "path", "file_text")),
    "vscode": (
        {"timestamp": "t"},
        "PreToolUse",
        "run_in_terminal",
        ("create_file", "filePath", "content"),
    ),
    "opencode": ({}, "before_tool", "bash", ("write", "filePath", "content")),
}


@pytest.fixture
def send(repo, monkeypatch, capsys):
    def run(host, payload, *args):
        if isinstance(payload, dict):
            payload = json.dumps({"session_id": "s", "cwd": str(repo.path)} | payload).encode()
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(payload)))
        assert agent_hook.run(host, list(args)) == 0
        return json.loads(capsys.readouterr().out or "{}")

    return run


def shell(host, command):
    marks, event, name, _ = DIALECTS[host]
    return marks | {"hook_event_name": event, "tool_name": name, "tool_input": {"command": command}}


def test_a_patch_names_each_file_it_touches():
    assert translate("apply_patch", PATCH.replace("\n", "\r\n"), "/r").edits == (
        Edit("/r/a.py", "new\n"),
        Edit("/r/b.py", deletes=True),
        Edit("/r/c.py", "changed\n", "old\n"),
        Edit("/r/d.py", deletes=True),
    )


@pytest.mark.parametrize("given", [None, "text", ["a"], {"file_path": 3}, {"edits": "x"}])
@pytest.mark.parametrize("name", ["Bash", "Write", "Edit", "apply_patch", "mystery"])
def test_a_call_that_cannot_be_read_may_change_anything(name, given):
    assert translate(name, given, "/r").kind == "other"


@pytest.mark.parametrize("host", DIALECTS)
def test_each_host_gets_a_save_point_and_a_refusal_and_never_an_allow(repo, send, host):
    repo.write({"work.txt": "work"})
    assert "allow" not in json.dumps(send(host, shell(host, "git clean -fd")))
    assert len(list_points(repo.project())) == 1
    marks, event, _, writer = DIALECTS[host]
    leak = f'KEY = "{token()}"'
    call = {"tool_name": "apply_patch", "tool_input": {"command": PATCH.replace("new", leak)}}
    if writer:
        call = {"tool_name": writer[0], "tool_input": {writer[1]: "a.py", writer[2]: leak}}
    reply = json.dumps(send(host, marks | call | {"hook_event_name": event}))
    assert '"deny"' in reply and "a.py" in reply and token() not in reply


@pytest.mark.parametrize(
    ("host", "key"), [("cursor", "permission"), ("vscode", "permissionDecision")]
)
def test_a_host_that_loads_claudes_file_is_answered_in_its_own_way_and_once(send, host, key):
    call = shell(host, f"echo {token()} > a.py")
    assert send("claude", call, "--from", "local")[key] == "deny"
    assert send(host, call, "--from", "local") == {}
    assert send("claude", call, "--from", "local")[key] == "deny"


def test_another_registration_takes_over_when_the_first_is_gone(send, monkeypatch):
    call = shell("codex", f"echo {token()} > a.py")
    assert send("codex", call, "--from", "global")
    monkeypatch.setattr("gitsentry.hosts.relay.LEASE", 0)
    assert send("codex", call, "--from", "local")


def test_context_waits_for_an_event_that_can_carry_it(repo, send):
    repo.write({"work.txt": "work"})
    call = shell("gemini", "git clean -fd")
    assert "hookSpecificOutput" not in send("gemini", call)
    after = call | {"hook_event_name": "AfterTool", "tool_response": {"llmContent": "ok"}}
    assert "sentry restore" in send("gemini", after)["hookSpecificOutput"]["additionalContext"]
    assert "undo" not in str(send("gemini", after))


def test_an_approval_is_for_one_call_once_and_only_from_the_person(repo, send, monkeypatch):
    repo.git("config", "sentry.risk.destructive", "deploy")

    def refused(command):
        return send("gemini", shell("gemini", command)).get("decision") == "deny"

    assert refused("deploy now")
    (request,) = repo.json("approve")
    assert request["call"] == "deploy now"
    assert refused(f"git sentry approve {request['code']}")
    with monkeypatch.context() as patch, pytest.raises(Refused):
        patch.setenv("GEMINI_CLI", "1")
        approvals.approve(repo.project(), request["code"])
    repo.sentry("approve", "nothing", code=1)
    repo.sentry("approve", request["code"].upper())
    assert refused("deploy all")
    assert not refused("deploy now")
    assert refused("deploy now")


@pytest.mark.parametrize("host", agent_hook.ADAPTERS)
@pytest.mark.parametrize(
    "raw", [b"", b"[1]", b"\xff", b"[" * 100_000, b'{"hook_event_name": [], "tool_response": 1}']
)
def test_bad_input_never_refuses(send, host, raw):
    assert "deny" not in json.dumps(send(host, raw))


def test_global_hooks_leave_plain_folders_and_a_home_repository_alone(send, tmp_path):
    home = Sandbox.create(Path.home())
    for folder in (tmp_path, home.path):
        call = shell("codex", "touch a") | {"cwd": str(folder)}
        assert send("codex", call, "--from", "global") == {}
    assert not (home / ".git/sentry").exists()
