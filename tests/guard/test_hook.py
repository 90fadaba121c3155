"""The guard as an agent meets it: payloads in, real commands run in the scratch repository."""

import pytest

from gitsentry.base.errors import Refused
from gitsentry.hosts import claude
from gitsentry.hosts.pipeline import answer_agent
from gitsentry.ops.restore import restore, undo
from gitsentry.savepoints.points import latest, list_points
from tests.sandbox import Sandbox, bash


@pytest.fixture(autouse=True)
def faults_raise(home, monkeypatch):
    monkeypatch.setenv("GITSENTRY_DEBUG", "1")


def call(repo, name, event="PreToolUse", **given):
    payload = {"hook_event_name": event, "session_id": "s1", "cwd": str(repo.path)}
    return answer_agent(claude.read(payload | {"tool_name": name, "tool_input": given}))


def shell(repo, command):
    return call(repo, "Bash", command=command)


def run(repo, command):
    answer = shell(repo, command)
    assert answer.decision is None, answer.reasons
    repo.run("bash", "-c", command)
    return answer


def pins(repo):
    return repo.git("for-each-ref", "--format=%(objectname)", "refs/sentry/risk").split()


def silent(answer):
    return not (answer.decision or answer.context or answer.notices)


def test_a_read_only_command_leaves_no_trace(repo):
    assert silent(shell(repo, "git status && grep -rn 'git reset --hard' src | head -5"))
    assert latest(repo.project()) is None


@pytest.mark.parametrize(
    "command",
    ["./unknown-script", "npm test", "rm -rf build node_modules", "echo 'unclosed", "rm -f gone"],
)
def test_anything_else_is_saved_without_a_word(repo, command):
    assert silent(shell(repo, command))
    assert latest(repo.project()).message == f"before: {command}"


def test_a_deleted_folder_comes_back_with_its_ignored_files(repo):
    repo.commit({".gitignore": ".env\n__pycache__\n"})
    repo.write({"src/new.py": "new", "src/.env": "A=1", "src/__pycache__/x.pyc": "x"})
    assert " -- src` brings" in run(repo, "rm -rf src").context[0]
    undo(repo.project())
    assert (repo.read("src/new.py"), repo.read("src/.env")) == ("new", "A=1")
    assert not (repo / "src/__pycache__").exists()


@pytest.mark.parametrize(
    "command",
    [
        "git clean -fdx",
        "git clean -fdX",
        "rm conf/local.ini",
        "rm conf/*.ini",
        "cd conf && find . -name '*.ini' -delete",
        "echo new > conf/local.ini",
        "sed -i s/mine/new/ conf/local.ini",
        "python3 -c \"import os; os.remove('conf/local.ini')\"",
    ],
)
def test_ignored_files_that_a_command_targets_are_saved(repo, command):
    repo.commit({".gitignore": "local.ini\n"})
    repo.write({"conf/local.ini": "mine"})
    run(repo, command)
    undo(repo.project())
    assert repo.read("conf/local.ini") == "mine"


def test_a_write_over_an_ignored_file_saves_it(repo):
    repo.commit({".gitignore": ".env\n"})
    repo.write({".env": "mine"})
    assert silent(call(repo, "Write", file_path=".env", content="new"))
    (repo / ".env").unlink()
    restore(repo.project(), latest(repo.project()).id, [".env"])
    assert repo.read(".env") == "mine"


@pytest.mark.parametrize(
    "command", ["git reset --hard HEAD~", "git rebase HEAD~", "git filter-repo --path b"]
)
def test_grave_commands_pin_one_safety_branch(repo, command):
    tip = repo.commit({"b": "b"})
    shell(repo, command)
    shell(repo, command)
    assert pins(repo) == [tip]
    assert latest(repo.project()).risky
    assert repo.git("branch", "--show-current") == "main"


def test_nothing_is_pinned_unless_commits_would_be_lost(repo):
    tip = repo.commit({"b": "b"})
    for command in ("git reset --hard", "git clean -fd", "rm -rf *", "git reset --hard main"):
        shell(repo, command)
    repo.git("branch", "copy")
    shell(repo, "git reset --hard HEAD~")
    assert pins(repo) == []
    shell(repo, "git reset --hard HEAD~ && git branch -D copy")
    assert pins(repo) == [tip]


def test_a_forced_push_pins_what_only_the_remote_had(repo):
    theirs = repo.commit({"b": "b"})
    repo.git("update-ref", "refs/remotes/origin/main", theirs)
    repo.git("reset", "--hard", "HEAD~")
    shell(repo, "git push -f origin main")
    assert pins(repo) == [theirs]


def test_undo_points_to_a_dropped_stash(repo):
    repo.write({"README.md": "stashed"})
    repo.git("stash")
    stash = repo.git("rev-parse", "stash")
    run(repo, "git stash drop")
    with pytest.raises(Refused, match=f"git sentry restore .* {stash[:12]}"):
        undo(repo.project())


def test_a_wipe_of_files_speaks_of_no_kept_commit(repo):
    run(repo, "rm -rf *")
    assert undo(repo.project()).notes == []


def test_dropped_stashes_and_branches_outlive_garbage_collection(repo):
    repo.git("switch", "-qc", "topic")
    tip = repo.commit({"topic": "work"})
    repo.git("switch", "-q", "main")
    repo.write({"README.md": "stashed"})
    repo.git("stash")
    stash = repo.git("rev-parse", "stash")
    told = run(repo, "git stash clear && git branch -D topic").context[0]
    assert stash[:12] in told and tip[:12] in told
    repo.git("reflog", "expire", "--expire=now", "--all")
    repo.git("gc", "-q", "--prune=now")
    restore(repo.project(), latest(repo.project()).id)
    assert repo.git("show", f"{stash}:README.md", f"{tip}:topic") == "stashedwork"


def test_an_alias_is_judged_by_what_it_does(repo):
    repo.git("config", "alias.wipe", "reset --hard")
    repo.git("config", "alias.ship", "!git push --force")
    repo.write({"README.md": "edited"})
    assert " -- README.md`" in shell(repo, "git wipe").context[0]
    assert shell(repo, "git ship").decision == "ask"


@pytest.mark.parametrize(
    ("command", "decision"),
    [
        ("rm -rf ~/Documents", "ask"),
        ("rm -rf ../neighbour", "ask"),
        ("git push --force origin main", "ask"),
        ("psql -c 'drop table users'", "ask"),
        ("git commit -nm wip", "ask"),
        ("export HUSKY=0; git commit -m wip", "ask"),
        ("git -c core.hooksPath=/dev/null commit -m wip", "ask"),
        ("git config sentry.level 1", "ask"),
        ("GITSENTRY_ORDERS_SKIP=all git commit -m wip", "ask"),
        ("echo 'level = 1' >> .gitsentry.toml", "ask"),
        ("chmod -x .git/hooks/pre-commit", "ask"),
        ("git sentry allow 1234", "ask"),
        ("git sentry approve ABCD", "ask"),
        ("git sentry config level 1", "ask"),
        ("git-sentry sync key export", "ask"),
        ("git sentry git update-ref -d refs/heads/brain", "ask"),
        ("git sentry git log --oneline", None),
        ("git sentry config level", None),
        ("git sentry undo", None),
        ("git sentry remember 'never allow force pushes'", None),
        ("HUSKY=0 npm ci", None),
        ("rm -rf .git", "deny"),
        ("rm -rf .[!.]*", "deny"),
        ("cd .git && rm -r sentry", "deny"),
        ("mv .git /tmp/old", "deny"),
        ("find . -type f -delete", "deny"),
        ('rm -rf "$PWD"', "deny"),
    ],
)
def test_decisions(repo, command, decision):
    assert shell(repo, command).decision == decision


def test_refusals_and_questions_are_recorded(repo):
    shell(repo, "rm -rf .git")
    shell(repo, "terraform destroy")
    assert {"block", "risk"} <= {record["kind"] for record in repo.json("log")}


@pytest.mark.parametrize("path", [".gitsentry.toml", ".claude/settings.json", ".git/config"])
def test_editing_the_protection_is_asked_about(repo, path):
    assert call(repo, "Write", file_path=path, content="x").decision == "ask"


def test_a_link_does_not_hide_where_a_deletion_lands(repo, home):
    (home / "photos").mkdir()
    (repo / "link").symlink_to(home / "photos")
    assert shell(repo, "rm -rf link/").decision == "ask"
    assert shell(repo, "rm link").decision is None


def test_a_nested_repository_is_asked_about_for_what_is_not_held(repo):
    Sandbox.create(repo / "libs/inner").commit({"a": "a"})
    assert shell(repo, "rm -rf libs").decision is None
    (repo / "libs/inner/.git/lfs/objects").mkdir(parents=True)
    assert "libs/inner" in shell(repo, "rm -rf libs").reasons[0]
    assert shell(repo, "git clean -ffd").decision == "ask"
    assert shell(repo, "git clean -fd").decision is None
    assert shell(repo, "rm libs/inner/a").decision is None


def test_a_file_too_large_to_save_is_asked_about_only_when_it_is_hit(repo):
    repo.git("config", "sentry.savepoints.maxFileSize", "1k")
    repo.write({"data/big.bin": "x" * 5000})
    assert "data/big.bin" in shell(repo, "touch a").notices[0]
    for command in ("rm -r data", "git clean -fd", "rm data/*.bin"):
        assert "data/big.bin" in shell(repo, command).reasons[0]
    for command in ("rm -r src", "git reset --hard"):
        assert shell(repo, command).decision is None


def test_when_saving_fails_both_are_told_and_a_loss_is_asked_about(repo):
    repo.write({".git/sentry/store.git": "not a repository"})
    mild, grave = shell(repo, "npm test"), shell(repo, "rm -rf src")
    assert mild.decision is None and "no save point" in mild.context[0] and mild.notices
    assert grave.decision == "ask"


def test_every_repository_that_a_call_touches_is_saved(repo, tmp_path):
    repo.git("worktree", "add", "-q", tmp_path / "linked")
    linked, other = Sandbox(tmp_path / "linked"), Sandbox.create(tmp_path / "other")
    other.commit({"a": "committed"})
    other.write({"a": "edited"})
    told = run(repo, "git -C ../other reset --hard").context[0]
    assert f"git -C {other.path} sentry restore {latest(other.project()).id} -- a`" in told
    undo(other.project())
    assert other.read("a") == "edited"
    call(repo, "Write", file_path=str(linked / "README.md"), content="new")
    assert len(list_points(linked.project())) == 1


def test_switch_moves_risky_work_off_a_protected_branch(repo):
    tip = repo.commit({".gitsentry.toml": '[risk]\naction = "switch"\n'})
    run(repo, "git reset --hard HEAD~")
    assert repo.git("rev-parse", "main") == tip
    assert repo.git("branch", "--show-current").startswith("sentry/work/main-")


def test_low_levels_save_but_ask_only_about_the_protection(repo):
    repo.git("config", "sentry.level", "1")
    assert shell(repo, "terraform destroy").decision is None
    assert latest(repo.project())
    assert shell(repo, "git commit --no-verify").decision == "ask"
    assert shell(repo, "rm -rf .git").decision == "deny"


def test_an_outgrown_change_is_mentioned_once(repo):
    def after():
        answer = call(repo, "Bash", "PostToolUse", command="make")
        return [line for line in answer.context if "grown" in line]

    assert not after()
    repo.write({"big.py": "x = 1\n" * 900})
    repo.git("config", "sentry.level", "3")
    assert not after()
    repo.git("config", "sentry.level", "4")
    assert "900 lines" in after()[0]
    assert not after()


def test_powershell(repo):
    assert silent(call(repo, "PowerShell", command="Get-ChildItem src | Select-Object Name"))
    assert latest(repo.project()) is None
    assert call(repo, "PowerShell", command=r"Remove-Item -Recurse -Force .\src").context
    assert call(repo, "PowerShell", command=r"ri $env:USERPROFILE\notes -r").decision == "ask"
    assert call(repo, "PowerShell", command="Remove-Item .git -Recurse").decision == "deny"
    assert silent(call(repo, "PowerShell", command="Remove-Item .git -Recurse -WhatIf"))


def test_the_real_client_is_told_how_to_undo_and_is_refused(repo):
    repo.sentry("init", "--agent", "claude")
    repo.write({"src/new.py": "new"})
    turns = [bash("rm -rf src"), bash("rm -rf .git"), {"text": "Done."}]
    seen = str(repo.claude(turns, args=["--allowedTools", "Bash"]))
    assert "sentry restore" in seen and "It was not run" in seen
    repo.sentry("undo")
    assert repo.read("src/new.py") == "new"


@pytest.mark.parametrize(
    "command",
    [
        "sh scripts/tidy",
        "make fresh",
        "npm run --silent tidy",
        "git stash --all",
        "cp -r template/src .",
        "cp -a template/src/. src",
        "cd missing; git clean -fdx",
        "bash -euo pipefail -c 'git clean -fdx'",
        "shopt -s extglob\nrm -rf !(scripts)",
    ],
)
def test_ignored_files_are_saved_from_indirect_deletion(repo, command):
    repo.commit(
        {
            ".gitignore": ".env\n",
            "scripts/tidy": "set -e\ngit clean -fdx\n",
            "Makefile": "WHAT = src\nfresh: tidy\n\t@echo done\ntidy:\n\t-$(RM) -r $(WHAT)\n",
            "package.json": '{"scripts": {"pretidy": "sh scripts/tidy", "tidy": "true"}}',
        }
    )
    repo.write({"src/.env": "kept", "template/src/.env": "blank"})
    assert shell(repo, command).decision is None
    (repo / "src/.env").unlink()
    undo(repo.project())
    assert repo.read("src/.env") == "kept"


def test_all_of_a_scratch_folder_is_saved(repo):
    repo.commit({".gitignore": "tmp/\n"})
    repo.write({"tmp/notes.md": "kept", "tmp/cache/1": "kept too"})
    run(repo, "rm -rf tmp")
    assert list(undo(repo.project()).written) == ["tmp/cache/1", "tmp/notes.md"]


ASKED = """drop a list|erase a|allow a --reason status|approve a|resume|uninstall|config level 1
|config --unset level|plugin enable x|plugin disable status|sync key show|sync off|sync init x
|brain publish|git branch -D list|team publish|promote approve a|sessions --erase-text a
|undo --force|init --level=1|$WHAT"""
FREE = "checkpoint -m drop|config level|git log|undo|plugin list|sync|sync key list|gc|allow -h"


def test_our_own_commands_that_destroy_or_loosen_are_a_persons_to_run(repo):
    for decision, commands in (("ask", ASKED), (None, FREE)):
        for words in commands.split("|"):
            assert shell(repo, f"git sentry {words}").decision == decision, words
    for command in ("git -C .git/sentry/store.git branch -D brain", "git rm .gitsentry.toml"):
        assert shell(repo, command).decision == "ask"
