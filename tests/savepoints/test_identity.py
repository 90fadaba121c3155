"""Which save point a name or a worktree leads to, and what a new one rests on."""

import json
import os

import pytest

from gitsentry.base.errors import Refused
from gitsentry.base.state import SealedState
from gitsentry.ops.restore import restore, undo
from gitsentry.savepoints import points
from tests.sandbox import Sandbox
from tests.savepoints.helpers import save


def test_two_names_on_one_state_both_resolve(repo):
    first = repo.json("checkpoint", "-m", "a")
    repo.sentry("checkpoint", "-m", "b; c")
    for name in ("a", "b; c", "a; b; c"):
        assert points.find(repo.project(), name).id == first["id"]


def test_a_named_point_has_the_present_copy_of_an_ignored_file(repo):
    repo.commit({".gitignore": ".env\n"})
    repo.write({".env": "broken"})
    edit = {"file_path": str(repo / ".env"), "old_string": "broken", "new_string": "fixed"}
    repo.hook("PreToolUse", tool_name="Edit", tool_input=edit)
    repo.write({".env": "fixed"})
    repo.sentry("checkpoint", "-m", "works")
    repo.write({"README.md": "changed"})
    repo.sentry("restore", "works")
    assert repo.read(".env") == "fixed"
    repo.write({".env": "later"})
    repo.sentry("restore", "works", "--", ".env")
    assert repo.read(".env") == "fixed"


@pytest.mark.parametrize("gone", ["older", "all", "all, by the released version"])
def test_new_save_points_work_after_others_are_collected(repo, gone):
    repo.commit({".gitignore": ".env\n"})
    repo.write({".env": "1", "README.md": "changed", "src/new.py": "new"})
    first = save(repo)
    repo.write({".env": "2"})
    second, project = save(repo), repo.project()
    points.delete(project, [first] if gone == "older" else [first, second])
    project.store.git.run("gc", "-q", "--prune=now")
    if "released" in gone:
        with SealedState(project.path("worktrees", "main", "notes.json")).edit() as notes:
            del notes["ref"]
    point = save(repo)
    project.store.git.run("fsck", "--strict")
    os.unlink(repo / "src/new.py")
    restore(repo.project(), point.id)
    assert repo.read("src/new.py") == "new"


def add_worktree(repo, path, branch):
    repo.git("worktree", "add", "-qb", branch, path)
    return Sandbox(path)


def test_a_worktree_added_again_is_another_one(repo, tmp_path):
    tree = add_worktree(repo, tmp_path / "wt", "old-task")
    tree.write({"old.txt": "old task"})
    old = save(tree)
    repo.git("worktree", "remove", "--force", tree.path)
    add_worktree(repo, tree.path, "new-task")
    assert points.list_points(tree.project()) == []
    with pytest.raises(Refused):
        undo(tree.project())
    assert save(tree).worktree != old.worktree
    assert old in points.list_points(tree.project(), everywhere=True)
    restore(tree.project(), old.id, ["old.txt"])
    assert tree.read("old.txt") == "old task"


@pytest.mark.parametrize("added_again", [False, True])
def test_format_1_points_stay_with_the_worktree_that_took_them(
    repo, tmp_path, monkeypatch, added_again
):
    tree = add_worktree(repo, tmp_path / "wt", "task")
    with monkeypatch.context() as patch:
        patch.setattr(points, "VERSION", 1)
        old = save(tree)
    note = repo / ".git/worktrees/wt/sentry-worktree.json"
    assert json.loads(note.read_text())["key"] == old.worktree == "linked-wt"
    note.unlink()
    if added_again:
        repo.git("worktree", "remove", tree.path)
        add_worktree(repo, tree.path, "another")
    assert points.list_points(tree.project()) == ([] if added_again else [old])
