"""What `undo` takes for one step: ignored files, files still missing, and lost commits."""

import json
import shutil
import sqlite3
from contextlib import closing

import pytest

from gitsentry.base.errors import Refused
from gitsentry.base.plain import plain
from gitsentry.dashboard.diffs import diff
from gitsentry.ops.restore import redo, restore, undo
from gitsentry.savepoints.checkpoint import checkpoint
from gitsentry.savepoints.patch import patch
from tests.sandbox import Sandbox
from tests.savepoints.helpers import files, save, state


@pytest.fixture
def app(repo):
    repo.commit({".gitignore": ".env\n*.db*\n*.log\nlocal/\n"})
    repo.write({".env": "MODE=dev\n", "dev.db": "rows 1", "app.log": "started\n"})
    return repo


def call(repo, written=None):
    """A tool call that writes these files. Returns the save point before it."""
    point = checkpoint(repo.project(), reason="tool", session="s").point
    repo.write(written or {})
    return point


def end_turn(repo):
    checkpoint(repo.project(), reason="turn", session="s")


def shell(repo, command):
    point = call(repo)
    repo.run("sh", "-c", command, env={"GIT_EDITOR": "true"}, code=None)
    return point


def test_undo_brings_back_the_ignored_files_of_its_step_only(app):
    call(app, {".env": "broken", "README.md": "edit", "local/new.txt": "new"})
    end_turn(app)
    app.write({"dev.db": "rows 2", "app.log": "started\nserved\n"})
    assert undo(app.project()).written == [".env", "README.md"]
    assert [app.read(name) for name in (".env", "dev.db", "local/new.txt")] == [
        "MODE=dev\n",
        "rows 2",
        "new",
    ]
    app.write({"dev.db": "rows 3"})
    assert redo(app.project()).written == [".env", "README.md"]
    assert (app.read(".env"), app.read("dev.db")) == ("broken", "rows 3")


def test_a_call_that_reuses_the_last_turns_save_point_is_a_step(app):
    end_turn(app)
    call(app, {"dev.db": "dropped"})
    end_turn(app)
    assert undo(app.project()).written == ["dev.db"]


def test_a_call_that_changed_nothing_is_not_blamed_for_later_writes(app):
    call(app, {"README.md": "edit"})
    call(app)
    end_turn(app)
    app.write({"dev.db": "rows 2"})
    assert undo(app.project()).written == ["README.md"]


def test_a_growing_log_neither_is_a_step_nor_stops_the_walk_back(app):
    for n in "12":
        call(app, {"README.md": n, "app.log": app.read("app.log") + n})
    call(app, {"app.log": app.read("app.log") + "3"})
    for expected in ("1", "# Demo\n"):
        assert undo(app.project()).written == ["README.md"]
        assert app.read("README.md") == expected
        call(app, {"app.log": app.read("app.log") + "."})
    assert app.read("app.log") == "started\n123.."


def test_redo_deletes_no_ignored_file(app):
    shell(app, "rm .env dev.db README.md")
    assert undo(app.project()).staying == [".env", "dev.db"]
    assert redo(app.project()).removed == ["README.md"]
    assert app.read(".env") == "MODE=dev\n"


def test_restore_brings_back_missing_ignored_files_and_changed_ones_by_name(app):
    point = save(app)
    (app / ".env").unlink()
    app.write({"dev.db": "rows 2", "local/new": "new"})
    result = restore(app.project(), point.id)
    assert (result.written, list(result.left_alone)) == ([".env"], ["dev.db"])
    assert restore(app.project(), point.id, ["dev.db", "local"]).written == ["dev.db"]
    assert (app.read("dev.db"), app.read("local/new")) == ("rows 1", "new")
    undo(app.project())
    assert app.read("dev.db") == "rows 2"


def test_a_named_point_has_the_ignored_file_as_it_was_fixed(app):
    call(app, {".env": "fixed"})
    save(app, message="works", named=True)
    app.write({"README.md": "edit"})
    assert restore(app.project(), "works").written == ["README.md"]
    assert app.read(".env") == "fixed"


def test_a_database_never_meets_a_later_journal(app):
    (app / "dev.db").unlink()
    with closing(sqlite3.connect(app / "dev.db")) as db:
        db.executescript("PRAGMA journal_mode=wal; CREATE TABLE t(a); INSERT INTO t VALUES (1)")
    call(app)
    with closing(sqlite3.connect(app / "dev.db")) as db:
        db.executescript("DROP TABLE t")
        crashed = {name: (app / name).read_bytes() for name in ("dev.db", "dev.db-wal")}
    app.write(crashed)
    undo(app.project())
    with closing(sqlite3.connect(app / "dev.db")) as db:
        assert db.execute("SELECT * FROM t").fetchall() == [(1,)]


def test_an_ignored_file_is_shown_only_when_named(app):
    app.write({"local/notes.txt": "old words\n"})
    point = call(app, {"local/notes.txt": "private words\n", "app.log": "more"})
    shown = "\n".join(patch(app.project(), point.id))
    page = json.dumps(plain(diff(app.project(), point.id, "now")))
    for text in (shown, page):
        assert "local/notes.txt" in text and "words" not in text and "app.log" not in text
    assert "+private words" in patch(app.project(), point.id, None, ["local/notes.txt"])


def test_undo_points_to_files_that_an_earlier_step_deleted(repo):
    repo.write({"draft one.md": "only copy"})
    shell(repo, "git clean -fd")
    end_turn(repo)
    repo.write({"later.txt": "later"})
    said = repo.sentry("undo", cwd="src").stdout
    assert "removed  later.txt" in said and "Still missing" in said
    repo.run("sh", "-c", said.rpartition("only those: ")[2], cwd="src")
    assert repo.read("draft one.md") == "only copy"


def test_a_named_folder_comes_back_and_loses_nothing_newer(app):
    app.write({"src/draft.py": "draft", "local/a": "a"})
    point = shell(app, "rm -r src local")
    app.commit({"src/committed.py": "c", "README.md": "later"})
    app.write({"src/new.py": "n", "local/b": "b"})
    before = files(app)
    result = restore(app.project(), point.id, ["src", "local"])
    assert result.written == ["local/a", "src/app.py", "src/draft.py"]
    assert files(app).items() >= before.items()
    assert app.git("status", "--porcelain") == "A  src/app.py\n?? src/draft.py\n?? src/new.py"


def test_a_removed_worktrees_files_come_back_to_its_folder(app, tmp_path):
    app.git("worktree", "add", "-q", tmp_path / "task")
    task = Sandbox(tmp_path / "task")
    task.write({".env": "the task's", "draft": "d"})
    point = save(task)
    app.git("worktree", "remove", "--force", task.path)
    app.sentry("restore", point.id, "--", "../task/.env")
    assert (files(task).keys(), app.read(".env")) == ({".env"}, "MODE=dev\n")
    restore(app.project(), point.id)
    assert (task.read(".env"), task.read("draft")) == ("the task's", "d")
    assert "outside" in app.sentry("restore", point.id, "--", "../other", code=2).stderr


def test_an_ignored_repository_goes_back_only_with_its_step(app):
    fork = Sandbox.create(app / "local/fork")
    tip = fork.commit({"a": "1"})
    point = save(app)
    fork.write({"a": "2"})
    fork.git("add", "a")
    before = state(fork)
    restore(app.project(), point.id)
    assert state(fork) == before
    call(app)
    shutil.rmtree(fork.path)
    undo(app.project())
    assert (state(fork), fork.git("rev-parse", "HEAD")) == (before, tip)


@pytest.fixture
def topic(repo):
    """On a branch whose first commit conflicts with main."""
    repo.commit({"README.md": "main\n"})
    repo.git("switch", "-qc", "topic", "HEAD~")
    repo.commit({"README.md": "topic\n"})
    repo.commit({"more.txt": "m"})
    return repo


@pytest.mark.parametrize(
    "commands",
    [
        ["git rebase main", "git checkout --ours . && git add -A", "git rebase --continue"],
        ["git rebase --apply main", "git rebase --skip"],
        ["git rebase main"],
        ["git cherry-pick main"],
        ["git cherry-pick main", "git commit -a"],
        ["git merge main", "git commit -a"],
        ["git reset --hard HEAD~2"],
        ["git reset --soft HEAD~2"],
        ["git commit --amend -m Reworded"],
    ],
    ids=" / ".join,
)
def test_undo_gives_a_way_back_to_the_branch_as_it_was(topic, commands):
    call(topic, {"untracked.txt": "an earlier step"})
    before = state(topic), topic.git("rev-parse", "HEAD"), topic.git("status")
    for command in commands:
        shell(topic, command)
    end_turn(topic)
    (way_back,) = undo(topic.project()).move_back
    assert topic.git("ls-files", "--unmerged") == ""
    topic.run("sh", "-c", way_back)
    assert (state(topic), topic.git("rev-parse", "HEAD"), topic.git("status")) == before
    assert undo(topic.project()).removed == ["untracked.txt"]


def test_an_amend_after_an_undo_is_undone_first(topic):
    for name in "ab":
        call(topic, {name: "new"})
    undo(topic.project())
    tip = shell(topic, "git commit --amend -m Reworded").head
    result = undo(topic.project())
    assert (result.removed, result.move_back) == ([], [f"git reset --soft {tip[:12]}"])


def test_the_work_of_an_aborted_rebase_comes_back_as_files(topic):
    shell(topic, "git rebase main")
    call(topic, {"README.md": "resolved\n"})
    point = shell(topic, "git rebase --abort")
    with pytest.raises(Refused, match=f"restore {point.id}"):
        undo(topic.project())
    assert restore(topic.project(), point.id).move_back == []
    assert (topic.read("README.md"), topic.git("ls-files", "--unmerged")) == ("resolved\n", "")
