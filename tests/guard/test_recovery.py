"""A command goes through the hook and runs, and the recovery that it was given is run."""

import re
import sqlite3
from contextlib import closing

import pytest

from gitsentry.guard.recovery import MAX_COMMAND, folded
from gitsentry.ops.restore import undo
from tests.guard.test_hook import call, faults_raise, run, shell, silent  # noqa: F401
from tests.sandbox import Sandbox, bash

BIG = "x" * 5000


def files(box):
    found = (path for path in box.path.rglob("*") if path.is_file() and ".git" not in path.parts)
    return {str(path.relative_to(box.path)): path.read_bytes() for path in found}


def way_back(answer):
    (command,) = re.findall(r"`(git [^`]*sentry restore \w+ -- [^`]+)`", " ".join(answer.context))
    return command


def comes_back(repo, command, cwd="."):
    """Also after more work, which the recovery leaves alone."""
    before, agent = files(repo), Sandbox(repo / cwd)
    answer = run(agent, command)
    assert not before.items() <= files(repo).items()
    later = {"later.txt": b"new work", "README.md": b"edited since"}
    repo.write(later)
    shell(repo, "make")
    repo.run("bash", "-c", way_back(answer), cwd=cwd if agent.path.exists() else ".")
    assert files(repo) == before | later
    return answer


@pytest.fixture
def work(repo):
    repo.commit({".gitignore": ".env\n/local/\nout/\ntmp/\nbin/\n*.pyc\nnode_modules/\n"})
    repo.write(
        {
            ".env": "A=1",
            "local/old/a.txt": "old",
            "local/notes.md": "notes",
            "local/it's é\tx.md": "odd",
            "out/run1/results.csv": "1,2",
            "tmp/plan.md": "plan",
            "bin/deploy.sh": "deploy",
            "src/new file.py": "new",
            "src/app.py": "edited",
        }
    )
    return repo


@pytest.mark.parametrize(
    "command",
    [
        "git clean -fd",
        "git clean -fdx",
        "git clean -fdX -- local/old",
        "git clean -fdX -- '*.pyc'",
        "git reset --hard",
        "git checkout -- src",
        "git restore .",
        "git rm -qf src/app.py",
        "rm .gitignore && git clean -fd",
        "rm -rf out tmp bin",
        "rm -r local/*",
        "ls local/old | xargs -I{} rm -f local/old/{}",
        "find . -name 'notes.*' -delete",
        "find local -type f -print0 | xargs -0 rm",
        ": > .env",
        "truncate -s 0 tmp/plan.md",
        "cd local && rm -r old",
        "mv local/old gone && rm -r gone",
        "git ls-files -z '*.py' | xargs -0 rm",
    ],
)
def test_what_was_lost_comes_back_and_nothing_else_changes(work, command):
    comes_back(work, command)


@pytest.mark.parametrize("command", ["git clean -fd", "rm -r ../local", "rm -r ../src"])
def test_from_a_subfolder(work, command):
    comes_back(work, command, "src")


def test_files_that_were_added_and_are_unstaged_first(work):
    work.git("add", "src")
    comes_back(work, "git reset -q && git clean -fd")


def test_folders_with_nothing_to_hold_do_not_spoil_the_command(work):
    (work / "empty/inner").mkdir(parents=True)
    work.write({"web/node_modules/a.js": "a"})
    work.run("bash", "-c", way_back(run(work, "git clean -fdx")))
    assert work.read(".env") == "A=1"


@pytest.mark.parametrize("first", ["git reset --hard", "git checkout ."])
def test_ignore_rules_that_change_within_the_call(work, first):
    work.write({".gitignore": work.read(".gitignore") + "data/\n", "data/survey.csv": "answers"})
    command = way_back(comes_back(work, f"{first} && git clean -fd"))
    assert "data" in command and "local" not in command


@pytest.mark.parametrize("verb", ["checkout", "switch", "merge", "reset --hard"])
def test_an_ignored_file_that_another_commit_tracks(repo, verb):
    repo.commit({".gitignore": ".env\n"})
    repo.git("switch", "-qc", "old")
    repo.write({".env": "theirs"})
    repo.git("add", "-f", ".env")
    repo.commit({})
    repo.git("switch", "-q", "main")
    assert silent(shell(repo, "git checkout old"))
    repo.write({".env": BIG})
    comes_back(repo, f"git {verb} old")


def test_a_write_into_a_folder_called_tmp(work):
    assert silent(call(work, "Write", file_path="tmp/plan.md", content="new"))
    work.write({"tmp/plan.md": "new"})
    undo(work.project())
    assert work.read("tmp/plan.md") == "plan"


def test_a_repository_with_unpushed_commits(work):
    tip = Sandbox.create(work / "tmp/fork").commit({"a": "a"})
    answer = run(work, "rm -rf tmp/fork")
    work.run("bash", "-c", way_back(answer))
    assert work.git("-C", "tmp/fork", "rev-parse", "HEAD") == tip


def test_a_worktree_that_git_clean_takes(work):
    work.git("worktree", "add", "-qb", "task", "wt")
    work.write({"wt/.env": "B=2", "wt/draft.md": "draft"})
    assert "worktree" not in " ".join(shell(work, "git clean -ffd -- src").context)
    answer = run(work, "git clean -ffd -- wt")
    assert not (work / "wt").exists()
    work.run("bash", "-c", way_back(answer))
    assert (work.read("wt/.env"), work.read("wt/draft.md")) == ("B=2", "draft")


@pytest.mark.parametrize("place", ["wt", "../beside"])
@pytest.mark.parametrize("command", ["git worktree remove", "git worktree remove -f", "rm -rf"])
def test_a_worktree_is_saved_before_it_is_removed(work, command, place):
    work.git("worktree", "add", "-qb", "task", place)
    linked = Sandbox((work / place).resolve())
    linked.write({".env": "B=2"} | ({"src/app.py": "half done"} if "f" in command else {}))
    before = files(linked)
    answer = run(work, f"{command} {place}")
    assert not linked.path.exists()
    work.run("bash", "-c", way_back(answer))
    assert files(linked) == before and work.read(".env") == "A=1"


@pytest.fixture
def large(work):
    """Two files over the budget, of which git ignores one."""
    work.git("config", "sentry.savepoints.maxFileSize", "1k")
    work.write({"data/big.bin": BIG, "local/big.db": BIG, "seed/data/big.bin": "small"})
    return work


def test_losing_what_is_not_held_is_asked_about(large):
    large.commit({"Makefile": "fresh:\n\trm -rf local\n", "seed/other/data/a": "a"})
    large.git("rm", "-q", "--cached", "data/big.bin")
    large.git("commit", "-qm", "Untrack")
    for command in (
        *(f"{verb} README.md data/big.bin" for verb in ("cp", "mv", "install", "rsync")),
        *("echo a > data/big.bin", "make 2> data/big.bin", "date | tee data/big.bin"),
        *("truncate -s 9 data/big.bin", "sed -i s/x/y/ data/big.bin", "cp -r seed/data ."),
        *("find . -name '*.bin' -delete", "ls data | xargs -I{} rm data/{}", "git clean -fd"),
        "mv data gone && rm -r gone",
        *("git clean -fdX -- local/old", "make fresh", "rm -rf local", "git reset --hard HEAD~"),
    ):
        answer = shell(large, command)
        assert answer.decision == "ask" and "/big." in answer.reasons[0], command
    assert call(large, "Write", file_path="local/big.db", content="").decision == "ask"
    for command in (
        *("echo a >> data/big.bin", "mv data/big.bin b", "cp -n README.md data/big.bin"),
        *("rm -rf gone && mv data gone", "git ls-files '*.py' | xargs rm"),
        *("cp -r seed/other/data .", "rm local/*.md", "git clean -fd src", "git reset --hard"),
        *("find . -name '*.md' -delete", "./script", 'echo a > "data/$NAME"', "git stash -u"),
    ):
        assert shell(large, command).decision is None, command


def test_only_what_is_held_is_said_to_be(large):
    told = shell(large, "rm -r local").context[0]
    assert "except local/big.db" in told and told.endswith("-- local` brings them back.")
    told = shell(large, "rm -r local/big.db").context[0]
    assert "No save point holds local/big.db" in told and "restore" not in told


def test_a_large_file_that_git_has_is_no_loss(large):
    large.commit({})
    assert shell(large, "rm data/big.bin").decision is None
    large.write({"data/big.bin": BIG + "more"})
    assert shell(large, "rm data/big.bin").decision == "ask"


def test_cleaning_what_can_be_rebuilt_is_quiet(large):
    large.write({"node_modules/a/big.js": BIG})
    assert "node_modules" not in shell(large, "make").notices[0]
    for command in ("rm -rf node_modules", "rm -rf node_modules/*", "rm -rf dist build"):
        assert silent(shell(large, command)), command
    assert shell(large, "git clean -fdx node_modules").decision is None


def test_many_paths_fold_into_folders():
    names = sorted([*(f"src/part{n % 3}/file{n}.py" for n in range(MAX_COMMAND)), "a.txt"])
    assert folded(names) == ["a.txt", "src/part0", "src/part1", "src/part2"]
    assert folded(names[:9]) == names[:9]


def test_the_real_client_wipes_the_tree_and_its_own_way_back_works(work):
    work.sentry("init", "--agent", "claude")
    with closing(sqlite3.connect(work / "local/dev.db")) as database:
        database.executescript("create table t (a); insert into t values (1)")
    before = files(work)
    report = work.claude([bash("git reset --hard && git clean -fdx")])
    assert not (work / ".env").exists() and not (work / "local").exists()
    told = " ".join(text for request in report["sent"] for text in request)
    work.run("bash", "-c", re.findall(r"`(git sentry restore [^`]+)`", told)[0])
    assert files(work) == before
