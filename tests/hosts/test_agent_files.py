import json
import os
import shutil
import sys
import tomllib
from pathlib import Path

import pytest

from gitsentry.hosts.installed import broken_hooks
from gitsentry.hosts.setup import jsonc
from gitsentry.hosts.setup.hosts import HOSTS, claude_hooks
from gitsentry.hosts.setup.install import init, uninstall
from gitsentry.project import Project
from tests.hosts.scenery import contents, failures, token
from tests.sandbox import ROOT, Sandbox

THEIR_HOOK = {"matcher": "Bash", "hooks": [{"type": "command", "command": "lint"}]}
THEIRS = {
    ".claude/settings.local.json": json.dumps({"hooks": {"PreToolUse": [THEIR_HOOK], "Stop": []}}),
    ".mcp.json": '\ufeff{\r\n\t"mcpServers": {\r\n\t\t"db": {"command": "db"}\r\n\t}\r\n}',
    ".gemini/settings.json": '{\n  // mine\n  "theme": "dark", /* too */\n  "hooks": { }\n}\n',
    ".codex/config.toml": '# mine\r\nmodel = "m"\r\n\r\n[mcp_servers.db]\r\ncommand = "db" # too',
    ".cursor/hooks.json": "",
    ".vscode/mcp.json": "// mine",
    "opencode.jsonc": '{\n    "mcp": {\n        "db": {}, // mine\n    },\n}\n',
    ".claude/commands/sentry/undo.md": "My own.\n",
}


def test_init_with_every_agent_leaves_the_status_clean_and_can_be_repeated(repo):
    before = contents(repo.path)
    setup = repo.json("init", "--agent", "all", "--level", "2")
    assert (setup["level"], setup["problems"]) == (2, [])
    assert setup["savepoint"] == repo.json("checkpoints")[0]["id"]
    assert repo.git("status", "--porcelain") == ""
    assert not failures(repo)
    installed = contents(repo.path)
    assert init(repo.project()).changed == []
    assert contents(repo.path) == installed
    repo.git("config", "--unset", "sentry.level")
    repo.sentry("uninstall")
    assert contents(repo.path) == before
    assert repo.json("checkpoints")


def test_their_files_are_merged_and_come_back_byte_for_byte(repo, monkeypatch):
    repo.write(THEIRS)
    (repo / ".mcp.json").chmod(0o600)
    before = contents(repo.path)
    with monkeypatch.context() as patch:
        patch.setattr("gitsentry.hosts.setup.hosts.LAUNCHER", ("/old/python", "-m", "gitsentry"))
        init(repo.project(), ["all"])
    assert init(repo.project()).problems == []
    hooks = json.loads(repo.read(".claude/settings.local.json"))["hooks"]["PreToolUse"]
    assert hooks[0] == THEIR_HOOK and len(hooks) == 2 and "/old/" not in str(hooks)
    assert list(jsonc.loads(repo.read(".mcp.json"))["mcpServers"]) == ["db", "gitsentry"]
    assert list(tomllib.loads(repo.read(".codex/config.toml"))["mcp_servers"]) == [
        "db",
        "gitsentry",
    ]
    assert list(jsonc.loads(repo.read("opencode.jsonc"))["mcp"]) == ["db", "gitsentry"]
    assert repo.read(".claude/commands/sentry/undo.md") == "My own.\n"
    for name, text in THEIRS.items():
        assert repo.read(name).count("mine") == text.count("mine")
    uninstall(repo.project())
    assert contents(repo.path) == before


def test_what_they_add_later_survives_uninstall(repo):
    init(repo.project(), ["claude", "codex"])
    settings = json.loads(repo.read(".claude/settings.local.json"))
    settings["hooks"]["Stop"][0]["hooks"].append({"type": "command", "command": "mine"})
    toml = repo.read(".codex/config.toml") + "\n# about db\n[mcp_servers.db]\ncommand = 'db'\n"
    repo.write({".claude/settings.local.json": json.dumps(settings), ".codex/config.toml": toml})
    uninstall(repo.project())
    assert json.loads(repo.read(".claude/settings.local.json")) == {
        "hooks": {"Stop": [{"hooks": [{"type": "command", "command": "mine"}]}]}
    }
    assert repo.read(".codex/config.toml").strip() == "# about db\n[mcp_servers.db]\ncommand = 'db'"


def test_no_token_from_their_settings_is_copied(repo):
    repo.write({".mcp.json": f'{{"mcpServers":{{ }},"env":{{"KEY":"{token()}"}},"hooks":{{ }} }}'})
    init(repo.project(), ["claude"])
    assert token() not in repo.read(".git/sentry/state/agents-.json")


@pytest.mark.parametrize("text", [b'{"hooks": ', b"[]", b'{"hooks": []}', "{}".encode("utf-16")])
def test_a_file_that_cannot_be_parsed_is_left_alone_and_named(repo, text):
    repo.write({".gemini/settings.json": text, ".codex/config.toml": "= broken"})
    setup = init(repo.project(), ["gemini", "codex", "claude"])
    assert [p.split()[0] for p in setup.problems] == [".gemini/settings.json", ".codex/config.toml"]
    assert ".claude/settings.local.json" in setup.changed
    assert "Gemini CLI" in failures(repo)
    if text != b'{"hooks": []}':
        assert (repo / ".gemini/settings.json").read_bytes() == text


def test_tracked_files_change_only_with_shared(repo):
    repo.commit({".mcp.json": "{}", "opencode.json": "{}", ".gemini/settings.json": "{}"})
    done = repo.sentry("init", "--agent", "claude,opencode", "--agent", "gemini", code=1)
    assert "--shared" in done.stderr
    assert repo.git("status", "--porcelain") == ""
    private = json.loads((Path.home() / ".claude.json").read_text())
    assert "gitsentry" in private["projects"][str(repo.path)]["mcpServers"]
    assert init(repo.project(), shared=True).problems == []
    assert "gitsentry" in repo.read(".mcp.json") and "gitsentry" in repo.read(
        ".gemini/settings.json"
    )
    assert not (Path.home() / ".claude.json").exists()
    assert "?? .claude/settings.json" in repo.git("status", "--porcelain", "-uall")
    uninstall(repo.project())
    assert repo.git("status", "--porcelain", "--ignored") == ""


@pytest.mark.parametrize("link", [".claude", ".claude/commands", ".mcp.json"])
def test_a_cloned_link_cannot_send_our_writes_elsewhere(repo, tmp_path, link):
    (tmp_path / "outside").mkdir()
    (repo / link).parent.mkdir(exist_ok=True)
    (repo / link).symlink_to(tmp_path / "outside" / ("file" if "json" in link else ""))
    repo.commit({})
    for shared in (False, True):
        init(repo.project(), ["claude"], shared=shared)
    assert contents(tmp_path / "outside") == {}


def test_a_link_inside_the_project_or_of_their_own_is_followed(repo, tmp_path):
    (repo / ".claude").symlink_to("src")
    repo.commit({})
    (repo / ".mcp.json").symlink_to(tmp_path / "dotfile.json")
    assert init(repo.project(), ["claude"]).problems == []
    assert "gitsentry" in (tmp_path / "dotfile.json").read_text()
    assert repo.git("status", "--porcelain") == "?? .mcp.json"


def commands(document):
    if isinstance(document, dict):
        yield from (document[k] for k in ("command", "bash") if " hook " in str(document.get(k)))
        document = list(document.values())
    for item in document if isinstance(document, list) else ():
        yield from commands(item)


def every_command(repo):
    files = (path for path in repo.path.glob(".[c-g]*/**/*.json") if ".git" not in path.parts)
    return {command for path in files for command in commands(json.loads(path.read_text()))}


def test_shared_hooks_are_silent_for_a_teammate_without_gitsentry(repo, tmp_path):
    init(repo.project(), ["all"], shared=True)
    repo.commit({})
    repo.git("clone", "-q", ".", tmp_path / "clone")
    clone, bare = Sandbox(tmp_path / "clone"), {"PATH": os.path.dirname(shutil.which("git"))}
    assert sys.prefix not in str(contents(clone.path, skip=".git/"))
    assert len(every_command(clone)) == 6
    for command in every_command(clone):
        done = clone.run("/bin/sh", "-c", command, input="{}", env=bare)
        assert done.stdout == done.stderr == ""
        probe = json.dumps({"hook_event_name": "GitsentryProbe"})
        assert "Probe" in repo.run("/bin/sh", "-c", command, input=probe, env=bare).stdout


def test_a_removed_environment_is_announced_and_refuses_nothing(repo, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("gitsentry.hosts.setup.hosts.LAUNCHER", ("/gone/python", "-m", "gitsentry"))
        init(repo.project(), ["all"])
    replies = [repo.run("sh", "-c", command).stdout for command in every_command(repo)]
    assert sum("git sentry init" in str(json.loads(reply)) for reply in replies if reply) == 5
    assert "Claude Code" in failures(repo)
    assert not failures(repo, fix=True)


def test_the_status_line_is_added_only_where_there_is_none(repo):
    init(repo.project(), ["claude"])
    assert "statusline" in repo.read(".claude/settings.local.json")
    Sandbox(Path.home()).write({".claude/settings.json": '{"statusLine": {"command": "mine"}}'})
    init(repo.project())
    assert "statusLine" not in repo.read(".claude/settings.local.json")


@pytest.mark.parametrize("damage", [{"disableAllHooks": True}, {"timeout": "5"}])
def test_doctor_sees_what_switches_claudes_hooks_off(repo, damage):
    hook = {"hooks": [{"type": "command", "command": "mine", **damage}]}
    repo.write({".claude/settings.local.json": json.dumps({"hooks": {"Stop": [hook]}, **damage})})
    init(repo.project(), ["claude"])
    assert "settings.local.json" in failures(repo)["Claude Code"]


def test_files_that_git_clean_removed_are_reported_and_fixed(repo):
    init(repo.project(), ["claude"])
    assert broken_hooks(repo.project()) == []
    repo.git("clean", "-fdxq")
    assert len(broken_hooks(repo.project())) == 1
    assert not failures(repo, fix=True)
    assert broken_hooks(repo.project()) == []


def test_global_set_up_needs_no_repository(home):
    before = contents(home)
    user = Sandbox(home)
    assert user.json("init", "--global", *(f"--agent={name}" for name in HOSTS))["problems"] == []
    assert user.json("doctor", "--global")["ok"]
    uninstall(Project.user_wide())
    assert contents(home, skip=(".local", "Library")) == before


def test_uninstall_clears_linked_worktrees_too(repo, tmp_path):
    repo.git("worktree", "add", "-q", tmp_path / "linked")
    linked = Sandbox(tmp_path / "linked")
    for tree in (repo, linked):
        init(tree.project(), ["claude"])
    assert linked.git("status", "--porcelain") == ""
    uninstall(repo.project())
    assert linked.git("status", "--porcelain", "--ignored") == ""


def test_an_unknown_agent_is_refused_before_anything_is_written(repo):
    assert "codex" in repo.sentry("init", "--agent", "kodex", code=2).stderr
    assert not (repo / ".git/sentry").exists()


def test_the_plugin_registers_the_events_that_init_does():
    hooks = json.loads((ROOT / "hooks/hooks.json").read_text())["hooks"]
    expected = claude_hooks(hooks["Stop"][0]["hooks"][0]["command"])
    assert hooks == {event: [group] for event, group in expected.items()}
