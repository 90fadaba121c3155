import os
import stat
import time

import pytest

from gitsentry.ops.restore import restore
from gitsentry.savepoints import points
from gitsentry.savepoints.coverage import coverage_of
from gitsentry.savepoints.diff import changes
from tests.savepoints.helpers import files, save, state, wipe


def saved_names(repo, point):
    return set(
        repo.project().store.git.text("ls-tree", "-r", "--name-only", point.tree).split("\n")
    )


def test_no_change_makes_no_new_save_point(repo):
    first = repo.json("checkpoint")
    os.utime(repo / "README.md")
    repo.git("status")
    second = repo.json("checkpoint")
    assert (first["created"], second["created"], second["id"]) == (True, False, first["id"])
    assert [set(p) >= {"id", "time", "message", "reason"} for p in repo.json("checkpoints")] == [
        True
    ]


def test_naming_an_unchanged_state_keeps_the_name(repo):
    point = save(repo)
    assert repo.json("checkpoint", "-m", "before the rewrite")["created"] is False
    named = points.find(repo.project(), "before the rewrite")
    assert (named.id, named.named) == (point.id, True)


def test_taking_one_touches_nothing_of_the_users(repo):
    repo.write({"README.md": "stashed\n"})
    repo.git("stash", "-q")
    repo.write({"src/app.py": "half\n", "new.txt": "new\n"})
    repo.git("add", "src/app.py")
    repo.write({"src/app.py": "half\nwhole\n"})

    def theirs():
        paths = (p for p in (repo / ".git").rglob("*") if p.is_file() and "sentry" not in p.parts)
        return {path: path.read_bytes() for path in paths}, files(repo)

    before = theirs()
    save(repo)
    assert theirs() == before


def test_git_shows_no_save_point_or_record(repo, tmp_path):
    repo.write({"private.txt": "draft"})
    save(repo, message="mine")
    repo.git("init", "-q", "--bare", tmp_path / "mirror.git")
    repo.git("push", "-q", "--mirror", tmp_path / "mirror.git")
    assert (
        repo.git("-C", tmp_path / "mirror.git", "for-each-ref", "--format=%(refname)")
        == "refs/heads/main"
    )
    assert repo.git("log", "--all", "--format=%s") == "Start"
    assert repo.git("stash", "list") == ""
    assert stat.S_IMODE((repo / ".git/sentry").stat().st_mode) == 0o700


def test_signing_and_a_missing_identity_do_not_matter(repo, home):
    (home / ".gitconfig").write_text("[commit]\ngpgsign = true\n[user]\nuseConfigOnly = true\n")
    assert repo.json("checkpoint")["created"]
    repo.project().ledger.fold()
    repo.project().store.git.run("fsck", "--strict")


def test_each_save_point_is_a_record(repo):
    point = save(repo, message="first")
    (record,) = repo.project().catalog.find(kinds=["savepoint"])
    assert (record.text, record.data["id"]) == ("first", point.id)


def test_a_huge_file_is_named_and_left_alone(repo):
    small = save(repo)
    with open(repo / "huge.bin", "wb") as file:
        file.truncate(11 << 30)
    assert "huge.bin" in repo.sentry("checkpoint").stdout
    assert save(repo).skipped == ("huge.bin",)
    restore(repo.project(), small.id)
    assert (repo / "huge.bin").stat().st_size == 11 << 30


def test_a_file_that_outgrew_the_cap_is_not_overwritten(repo):
    repo.git("config", "sentry.savepoints.max-file-size", "1k")
    point = save(repo)
    repo.write({"README.md": "x" * 2000})
    assert list(restore(repo.project(), point.id).left_alone) == ["README.md"]
    assert repo.read("README.md") == "x" * 2000
    repo.write({"README.md": "small again"})
    assert "README.md" in saved_names(repo, save(repo))


def test_the_largest_files_give_way_when_too_much_is_new(repo):
    repo.git("config", "sentry.savepoints.max-new-size", "3k")
    repo.write({"a": "a" * 1000, "b": "b" * 1500, "c": "c" * 2000})
    assert save(repo).skipped == save(repo).skipped == ("c",)


def test_an_edit_that_keeps_size_and_time_is_seen(repo):
    path = repo / "README.md"
    for content in ("one\n", "two\n", "six\n"):
        path.write_text(content)
        os.utime(path, (1e9, 1e9))
        point = save(repo)
        assert repo.sentry("git", "show", f"{point.id}:README.md").stdout == content


@pytest.mark.parametrize("flag", ["--assume-unchanged", "--skip-worktree"])
def test_an_edit_that_git_is_told_to_overlook_is_seen(repo, flag):
    repo.git("update-index", flag, "README.md")
    first = save(repo)
    repo.write({"README.md": "local edit\n"})
    assert [c.path for c in changes(repo.project(), first.id, save(repo).id)] == ["README.md"]


def test_a_later_chmod_is_a_change(repo):
    repo.write({"key.pem": "k"})
    time.sleep(2.1)
    save(repo)
    (repo / "key.pem").chmod(0o600)
    point, before = save(repo), state(repo)
    wipe(repo)
    restore(repo.project(), point.id)
    assert state(repo) == before


@pytest.mark.parametrize("rules", [".gitignore", ".git/info/exclude", "~/.config/git/ignore"])
def test_ignore_rules_are_followed_as_they_change(repo, home, rules):
    def unignored():
        point = save(repo)
        return saved_names(repo, point) - coverage_of(repo.project(), point).ignored

    repo.write({".env": "x", "forced.log": "y"})
    assert ".env" in unignored()
    rules = rules.replace("~", str(home))
    repo.write({rules: ".env\n*.log\n"})
    assert not {".env", "forced.log"} & unignored()
    assert {".env", "forced.log"} <= saved_names(repo, save(repo))
    repo.git("add", "-f", "forced.log")
    assert "forced.log" in unignored()
    (repo / "forced.log").unlink()
    assert "forced.log" not in saved_names(repo, save(repo))
    repo.write({"forced.log": "back"})
    assert "forced.log" in unignored()
    repo.git("rm", "-qf", "--cached", "forced.log")
    assert "forced.log" not in unignored()
    repo.write({rules: ""})
    assert ".env" in unignored()


def test_ignored_files_are_in_every_save_point(repo):
    repo.commit({".gitignore": ".env\ncache/\n"})
    repo.write({".env": "SETTING=1", "cache/deep/a": "a"})
    (repo / ".env").chmod(0o600)
    before = state(repo)
    point = save(repo)
    assert save(repo).id == point.id
    repo.git("clean", "-fdxq")
    repo.sentry("undo")
    assert state(repo) == before
    repo.write({"later": "1"})
    assert ".env" in saved_names(repo, save(repo))


@pytest.mark.parametrize("victim", ["index-*", "notes.json", "latest.json"])
def test_damaged_caches_are_rebuilt(repo, victim):
    first = save(repo)
    for path in (repo / ".git/sentry/worktrees/main").glob(victim):
        path.write_bytes(b"\0garbage")
    repo.write({"new.txt": "n"})
    assert [c.path for c in changes(repo.project(), first.id, save(repo).id)] == ["new.txt"]


def test_order_holds_when_the_clock_goes_back(repo, monkeypatch):
    first = save(repo)
    monkeypatch.setattr(time, "time_ns", lambda: 10**18)
    monkeypatch.setattr(time, "time", lambda: 10**9)
    repo.write({"a": "1"})
    second = save(repo)
    assert [p.id for p in points.list_points(repo.project())] == [second.id, first.id]


def test_turn_ends_and_long_activity_are_saved(repo):
    repo.write({"a": "1"})
    repo.hook("Stop")
    read = {"tool_name": "Read", "tool_input": {"file_path": "a"}, "tool_response": ""}
    repo.write({"a": "2"})
    repo.hook("PostToolUse", **read)
    assert [p["reason"] for p in repo.json("checkpoints")] == ["turn"]
    repo.hook("PostToolUse", env={"GITSENTRY_SAVEPOINTS_INTERVAL": "0.001s"}, **read)
    assert [p["reason"] for p in repo.json("checkpoints")] == ["interval", "turn"]
