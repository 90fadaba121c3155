"""Codex, Gemini CLI, OpenCode and Claude Code themselves, against a scripted API."""

import json
import os
import re
import shutil
import sys
from pathlib import Path

import pytest

from gitsentry.recorder.read import calls, sessions
from tests.hosts.scenery import token
from tests.sandbox import ROOT, Sandbox, bash, tool

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs a network namespace")


def drive(repo, host, script, prompt="go"):
    env = {k: v for k, v in os.environ.items() if k.startswith(("GITSENTRY_", "XDG_", "PATH"))}
    turns = [{"tools": [{"name": name, "input": given}]} for name, given in script]
    file = Path.home() / "script.json"
    file.write_text(json.dumps({"turns": turns, "env": env, "prompt": prompt}))
    report = repo.drive("other_agents", tool(host), repo.path, file, "--home", Path.home())
    assert report["turns_left"] == 0, report["runs"]
    return report


def shell(host, command):
    return {
        "codex": ("exec_command", {"cmd": command, "login": False}),
        "gemini": ("run_shell_command", {"command": command}),
        "opencode": ("bash", {"command": command, "description": "Run"}),
    }[host]


def write(host, name, text):
    return {
        "codex": ("apply_patch", f"*** Begin Patch\n*** Add File: {name}\n+{text}\n*** End Patch"),
        "gemini": ("write_file", {"file_path": name, "content": text + "\n"}),
        "opencode": ("write", {"filePath": name, "content": text + "\n"}),
    }[host]


@pytest.mark.parametrize("host", ["codex", "gemini", "opencode"])
def test_a_wipe_is_saved_first_and_a_secret_is_refused(repo, host):
    repo.sentry("init", "--agent", host)
    repo.sentry("handoff", "-m", "The refund test is flaky")
    script = [
        write(host, "work.txt", "an hour of work"),
        write(host, "config.py", f'KEY = "{token()}"'),
        shell(host, "test -e config.py && echo written || { echo absent; exit 3; }"),
        shell(host, "git reset --hard && git clean -fd"),
    ]
    report = drive(repo, host, script)
    _, refusal, check, _ = (result["text"] for result in report["tool_results"])
    assert "config.py" in refusal and "gitsentry" in refusal and "absent" in check
    assert "The refund test is flaky" in "".join(report["sent"][0])
    offered = "".join(map(str, [*report["tools"], *report["sent"]]))
    assert re.search("gitsentry_recall|mcp__gitsentry", offered)
    (session,) = sessions(repo.project())
    recorded = [call.failed for call in calls(repo.project(), session.id) if call.command]
    assert recorded == [True, False]
    assert "git sentry restore" in "".join(report["sent"][-1])
    assert not (repo / "work.txt").exists()
    repo.sentry("undo")
    assert repo.read("work.txt") == "an hour of work\n"
    assert repo.git("status", "--porcelain") == "?? work.txt"
    repo.sentry("uninstall")
    assert repo.git("status", "--porcelain") == "?? work.txt"


@pytest.mark.parametrize("host", ["codex", "gemini", "opencode"])
def test_a_call_that_needs_a_yes_runs_once_after_the_person_approves(repo, host):
    repo.sentry("init", "--agent", host)
    repo.git("config", "sentry.risk.destructive", "mkdir")
    repo.sentry("remember", "Invoices are rounded half to even", "--kind", "decision")
    call = shell(host, "mkdir made")
    refusal = drive(repo, host, [call])["tool_results"][0]["text"]
    assert not (repo / "made").exists()
    repo.sentry("approve", re.search(r"git sentry approve (\w+)", refusal)[1])
    report = drive(repo, host, [call, call], prompt="How are invoices rounded?")
    assert (repo / "made").exists()
    assert "git sentry approve" in report["tool_results"][1]["text"]
    assert "half to even" in "".join(report["sent"][0])


def test_claude_stays_guarded_after_it_cleans_ignored_files(repo):
    repo.sentry("init", "--agent", "claude")
    leak = f"echo 'KEY = \"{token()}\"' > config.py"
    report = repo.claude([bash("git clean -fdx"), bash("sleep 3"), bash(leak)])
    assert "Removing .claude" in report["tool_results"][0]["text"]
    assert report["turns_left"] == 0
    assert not (repo / "config.py").exists()


def test_claude_runs_each_event_once_with_every_registration(repo, tmp_path):
    plugin = tmp_path / "plugin"
    for folder in (".claude-plugin", "hooks", "templates"):
        shutil.copytree(ROOT / folder, plugin / folder)
    repo.sentry("init", "--agent", "claude", "--global")
    repo.sentry("init", "--agent", "claude")
    local = repo.read(".claude/settings.local.json")
    repo.sentry("init", "--shared")
    repo.write({".claude/settings.local.json": local})
    repo.sentry("handoff", "-m", "The refund test is flaky")
    args = ["--allowedTools", "Bash", "--plugin-dir", str(plugin)]
    report = repo.claude([bash("echo one > a.txt")], args=args)
    assert "".join(report["sent"][0]).count("The refund test is flaky") == 1
    session = report["runs"][0]["result"]["session_id"]
    assert len(calls(repo.project(), session)) == 1


def test_the_plugin_installs_from_a_checkout_and_guards_a_repository_without_init(repo, tmp_path):
    plugin = tmp_path / "plugin"
    for folder in (".claude-plugin", "hooks", "templates"):
        shutil.copytree(ROOT / folder, plugin / folder)
    offline = ("unshare", "--net", "--map-current-user", tool("claude"), "plugin")
    env = {"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"}
    repo.run(*offline, "validate", plugin, env=env)
    repo.run(*offline, "marketplace", "add", plugin, env=env)
    repo.run(*offline, "install", "sentry@gitsentry", env=env)
    repo.write({"work.txt": "an hour of work"})
    report = repo.claude([bash("git clean -fd")], prompts=["/sentry:check"])
    assert "<command-name>/sentry:check" in "".join(report["sent"][0])
    assert not (repo / "work.txt").exists()
    repo.sentry("undo")
    assert repo.read("work.txt") == "an hour of work"


@pytest.mark.parametrize("folder", [".", "src"])
def test_shared_hooks_run_once_wherever_claude_code_starts(repo, folder):
    repo.sentry("init", "--agent", "claude", "--shared")
    assert "settings.local" not in repo.git("status", "--porcelain", "-uall")
    repo.commit({})
    turns = [bash(f"rm -rf {repo.path}/.git")]
    (result,) = Sandbox(repo / folder).claude(turns)["tool_results"]
    assert result["is_error"] and (repo / ".git").is_dir()
    assert [record["kind"] for record in repo.json("log")].count("block") == 1
    (repo / ".claude/settings.local.json").unlink()
    assert "settings.local.json" in repo.sentry("doctor", code=1).stdout
