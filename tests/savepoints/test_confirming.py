"""A restore does what was confirmed, and taking one back touches only its files."""

import pytest

from gitsentry.base.errors import Refused
from gitsentry.ops.checkpoint import save
from gitsentry.ops.restore import restore, take_back


def saved(repo, files):
    repo.write(files)
    return save(repo.project()).point.id


def test_a_list_that_changed_is_shown_again(repo):
    id = saved(repo, {"a": "1"})
    repo.write({"a": "2"})
    shown = restore(repo.project(), id, dry_run=True)
    repo.write({"new": "never listed"})
    again = restore(repo.project(), id, expected=shown.listing)
    assert again.dry_run and again.removed == ["new"] and not again.saved
    assert (repo.read("a"), repo.read("new")) == ("2", "never listed")
    assert restore(repo.project(), id, expected=again.listing).saved
    assert repo.read("a") == "1" and not (repo / "new").exists()


def test_a_removed_worktree_comes_back_only_as_listed(repo):
    repo.git("worktree", "add", "-q", "../wt")
    (repo / "../wt/a").write_text("1")
    id = repo.json("checkpoint", cwd="../wt")["id"]
    repo.git("worktree", "remove", "--force", "../wt")
    shown = restore(repo.project(), id, ["../wt/a"], dry_run=True)
    assert restore(repo.project(), id, expected=shown.listing).dry_run
    assert not (repo / "../wt").exists()
    assert restore(repo.project(), id, ["../wt/a"], expected=shown.listing).written == ["../wt/a"]


def test_taking_back_keeps_later_work_and_brings_back_the_staged_state(repo):
    id = saved(repo, {"a": "1", "b": "1", "gone": "1"})
    (repo / "gone").unlink()
    repo.write({"a": "staged", "new": "2"})
    repo.git("add", "a")
    repo.write({"a": "2"})
    before = restore(repo.project(), id).saved
    repo.write({"b": "later", "c": "later"})
    (repo / "gone").unlink()
    take_back(repo.project(), before)
    assert [repo.read(name) for name in ("a", "new", "b", "c")] == ["2", "2", "later", "later"]
    assert repo.git("show", ":a") == "staged"


def test_taking_back_what_is_gone_already_changes_nothing(repo):
    id = saved(repo, {"a": "1"})
    (repo / "a").unlink()
    before = restore(repo.project(), id).saved
    (repo / "a").unlink()
    repo.write({"b": "later"})
    assert not take_back(repo.project(), before).saved and repo.read("b") == "later"
    with pytest.raises(Refused, match="to tell what it changed"):
        take_back(repo.project(), id)
