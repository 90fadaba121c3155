import os
import shutil
import sys
from pathlib import Path

import pytest

from gitsentry.hosts.installed import broken_hooks
from gitsentry.hosts.setup.install import init, uninstall
from tests.hosts.scenery import contents, failures, refuses_a_secret, script, token
from tests.sandbox import Sandbox, tool

FRAMEWORK = """\
repos:
  - repo: local
    hooks:
      - {id: mine, name: mine, language: system, always_run: true, pass_filenames: false,
         entry: "sh -c 'echo theirs >>.git/log'"}
"""
LEFTHOOK = "pre-commit:\n  commands:\n    mine:\n      run: echo theirs >>.git/log\n"


def log(repo):
    path = repo / ".git/log"
    lines = path.read_text().splitlines() if path.exists() else []
    path.unlink(missing_ok=True)
    return lines


def plain(repo):
    script(repo / ".git/hooks/pre-commit", "echo theirs >>.git/log")


def tracked_folder(repo):
    script(repo / "githooks/pre-commit", "echo theirs >>.git/log")
    repo.git("config", "core.hooksPath", "githooks")


def global_folder(repo):
    script(Path.home() / "hooks/pre-commit", "echo theirs >>.git/log")
    repo.git("config", "--global", "core.hooksPath", "~/hooks")


def husky(repo):
    repo.write({".husky/pre-commit": "echo theirs >>.git/log\n"})
    repo.run(tool("husky"))


def framework(repo):
    repo.write({".pre-commit-config.yaml": FRAMEWORK})
    repo.run(sys.executable, "-m", "pre_commit", "install")


def lefthook(repo):
    repo.write({"lefthook.yml": LEFTHOOK})
    repo.run(tool("lefthook"), "install")


def both_run_once(repo, traced):
    repo.write({"new.txt": os.urandom(4).hex()})
    repo.git("add", "-A")
    assert traced(repo, "commit", "-qm", "More") == ["pre-commit", "commit-msg"]
    assert log(repo) == ["theirs"]


@pytest.mark.parametrize(
    "other", [plain, tracked_folder, global_folder, husky, framework, lefthook]
)
def test_hooks_that_were_there_first_still_run_and_come_back(repo, traced, other):
    other(repo)
    before, home = contents(repo.path), contents(Path.home() / "hooks")
    init(repo.project())
    init(repo.project())
    assert not failures(repo)
    assert log(repo) == [], "the probe ran their hook"
    assert contents(Path.home() / "hooks") == home
    uninstall(repo.project())
    assert contents(repo.path) == before
    init(repo.project())
    both_run_once(repo, traced)


@pytest.mark.parametrize("again", [False, True])
@pytest.mark.parametrize("other", [plain, framework, lefthook])
def test_an_installer_that_comes_later_does_not_switch_us_off(repo, traced, other, again):
    if again:
        other(repo)
    init(repo.project())
    other(repo)
    assert refuses_a_secret(repo)
    log(repo)
    both_run_once(repo, traced)
    uninstall(repo.project())
    assert traced(repo, "commit", "--allow-empty", "-qm", "Last") == []
    assert not any("gitsentry" in str(item) for item in contents(repo / ".git/hooks").values())


def test_husky_that_is_not_active_yet_or_installs_again(repo, traced):
    repo.write({".husky/pre-commit": "echo theirs >>.git/log\n"})
    init(repo.project())
    husky(repo)
    both_run_once(repo, traced)
    husky(repo)
    both_run_once(repo, traced)


def test_hooks_added_to_their_folder_later_run_at_once(repo):
    tracked_folder(repo)
    init(repo.project())
    for name in ("prepare-commit-msg", "post-commit", "post-checkout"):
        script(repo / "githooks" / name, "echo ${0##*/} >>.git/log")
    repo.git("add", "-A")
    repo.git("commit", "--no-verify", "-qm", "More")
    repo.git("checkout", "-qb", "other")
    assert log(repo) == ["prepare-commit-msg", "post-commit", "post-checkout"]


def test_a_hooks_path_set_later_is_reported_and_mended_by_an_agent_session(repo, traced):
    init(repo.project())
    husky(repo)
    assert "not in place" in broken_hooks(repo.project())[0]
    assert "pre-commit hook" in failures(repo)
    assert "put back" in repo.hook("SessionStart", source="startup")["systemMessage"]
    assert broken_hooks(repo.project()) == []
    both_run_once(repo, traced)


@pytest.mark.parametrize("other", [plain, husky, framework])
def test_new_git_runs_each_hook_once_whatever_comes_later(repo, traced, new_git, other):
    init(repo.project())
    other(repo)
    both_run_once(repo, traced)
    assert refuses_a_secret(repo)


def test_an_old_git_is_covered_after_init_with_a_new_one(repo, new_git):
    init(repo.project())
    repo.git("config", "hook.theirs.event", "pre-commit")
    repo.git("config", "hook.theirs.command", "echo theirs >>.git/log")
    assert not failures(repo)
    assert log(repo) == []
    assert refuses_a_secret(repo, env={"PATH": os.path.dirname(new_git)})


def test_a_displaced_hook_gets_its_name_neighbours_arguments_and_input(repo, tmp_path):
    hooks = repo / ".git/hooks"
    program = (
        "import os, sys\nfolder, name = os.path.split(sys.argv[0])\n"
        "said = open(folder + '/note').read(), open(folder + '/../../README.md').read()\n"
        "print(name, said, sys.argv[1:2], sys.stdin.read().split()[:1], file=open('.git/log', 'a'))"
    )
    script(hooks / "pre-push", program, sys.executable)
    (hooks / "note").write_text("near")
    (hooks / "pre-commit").symlink_to("pre-push")
    (hooks / "post-commit").symlink_to("pre-push")
    remote = Sandbox.create(tmp_path / "remote", "--bare")
    repo.git("remote", "add", "origin", remote.path)

    def work(branch):
        repo.git("commit", "--allow-empty", "-qm", "More")
        repo.git("push", "-q", "origin", f"main:{branch}")
        return log(repo)

    expected, before = work("one"), contents(hooks)
    init(repo.project())
    assert work("two") == expected
    assert len(expected) == 3
    uninstall(repo.project())
    assert contents(hooks) == before
    assert not (repo / ".git/hooks.kept").exists()


def test_their_refusal_counts_and_what_they_stage_is_checked(repo):
    script(repo / ".git/hooks/pre-commit", "[ ! -e stop ] && git add -A")
    init(repo.project())
    repo.write({"stop": ""})
    repo.git("commit", "--allow-empty", "-m", "No", code=1)
    (repo / "stop").unlink()
    repo.write({"made.py": f"KEY = '{token()}'\n"})
    assert "made.py" in repo.run("git", "commit", "--allow-empty", "-m", "No", code=1).stderr


def test_lines_appended_to_a_shim_run_and_outlive_it(repo, traced):
    init(repo.project())
    with (repo / ".git/hooks/pre-commit").open("a") as shim:
        shim.write("echo theirs >>.git/log\n")
    both_run_once(repo, traced)
    uninstall(repo.project())
    assert repo.read(".git/hooks/pre-commit") == "#!/bin/sh\necho theirs >>.git/log\n"


def test_a_wrapper_that_renames_and_calls_our_shim_makes_no_loop(repo, traced):
    init(repo.project())
    (repo / ".git/hooks/pre-commit").rename(repo / ".git/hooks/pre-commit.earlier")
    script(repo / ".git/hooks/pre-commit", 'echo theirs >>.git/log; "$0.earlier"')
    both_run_once(repo, traced)


@pytest.mark.parametrize("other", [plain, tracked_folder])
def test_bare_path_linked_worktree_and_moved_repository(repo, tmp_path, other):
    other(repo)
    init(repo.project())
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/git").symlink_to(shutil.which("git"))
    bare = {"PATH": str(tmp_path / "bin")}
    assert refuses_a_secret(repo, env=bare)
    assert "git-sentry" in repo.sentry("--version", env=bare, cwd="src").stdout
    repo.git("worktree", "add", "-q", tmp_path / "linked")
    linked = Sandbox(tmp_path / "linked")
    assert refuses_a_secret(linked, env=bare)
    linked.write({"top.txt": "work"})
    saved = linked.json("checkpoint", env=bare, cwd="src")
    assert linked.json("checkpoint") == saved | {"created": False}
    assert refuses_a_secret(Sandbox(repo.path.rename(tmp_path / "it's moved")), env=bare)


def test_a_removed_environment_fails_closed_with_a_remedy(repo, tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "executable", str(tmp_path / "gone/python"))
        init(repo.project())
    bare = {"PATH": os.path.dirname(shutil.which("git"))}
    said = repo.run("git", "commit", "--allow-empty", "-m", "No", env=bare, code=1).stderr
    assert "git sentry init" in said
    assert "cannot run" in repo.run("git", "rebase", "-f", "--root", env=bare).stderr
    assert refuses_a_secret(repo), "the git-sentry on the PATH stands in"


def test_the_probe_variable_lets_no_commit_through(repo):
    init(repo.project())
    repo.git("commit", "--allow-empty", "-m", "No", env={"GITSENTRY_PROBE": "1"}, code=1)


def test_doctor_finds_and_fixes_a_deleted_or_disabled_hook(repo):
    assert "git hooks" in failures(repo)
    repo.sentry("init")
    (repo / ".git/hooks/pre-push").unlink()
    (repo / ".git/hooks/commit-msg").chmod(0o644)
    assert set(failures(repo)) == {"pre-push hook", "commit-msg hook"}
    assert repo.json("doctor", code=1)["ok"] is False
    assert {"pre-push hook", "commit-msg hook"} <= set(repo.json("doctor", "--fix")["fixed"])


def test_lfs_objects_are_pushed_though_lfs_came_later(repo, tmp_path):
    tool("git-lfs")
    init(repo.project())
    repo.git("lfs", "install", "--skip-repo")
    repo.git("lfs", "track", "*.bin")
    repo.commit({"big.bin": "payload"})
    remote = Sandbox.create(tmp_path / "remote", "--bare")
    repo.git("push", "-q", remote.path.as_uri(), "main")
    assert [p.read_text() for p in (remote / "lfs/objects").glob("*/*/*")] == ["payload"]


@pytest.mark.parametrize("git", ["usual", "new"])
def test_only_a_deletion_gets_past_the_reference_filter(repo, traced, request, git):
    if git == "new":
        request.getfixturevalue("new_git")
    repo.git("config", "sentry.hooks.deletions", "true")
    script(repo / ".git/hooks/reference-transaction", "cat >>.git/log")
    init(repo.project())
    for name in "abc":
        assert traced(repo, "branch", name) == []
    assert "reference-transaction" in traced(repo, "branch", "-D", "a")
    assert any(line.endswith("refs/heads/a") for line in log(repo))
    assert traced(repo, "gc", "-q") == []
    assert "reference-transaction" in traced(repo, "update-ref", "-d", "refs/heads/b", "HEAD")
