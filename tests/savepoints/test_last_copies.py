"""Content that exists only in save points: how long it stays, and how it is found."""

import os
import shlex
import time

import pytest

from gitsentry.ops.lost import lost
from gitsentry.ops.restore import restore
from gitsentry.savepoints import points, room
from gitsentry.savepoints.maintenance import maintain
from gitsentry.savepoints.retention import DAY
from tests.sandbox import Sandbox
from tests.savepoints.helpers import save

THESIS = "".join(f"Chapter {n} of the thesis\n" for n in range(30))


@pytest.fixture
def days(monkeypatch):
    """Moves the clock."""
    shift, real = [0], time.time
    monkeypatch.setattr(time, "time", lambda: real() + shift[0])
    return lambda count: shift.__setitem__(0, shift[0] + count * DAY)


def work(repo, count, between=lambda: None):
    for _ in range(count):
        between()
        with (repo / "journal.txt").open("a") as journal:
            journal.write(f"{os.urandom(4).hex()}\n")
        save(repo)


def ids(repo):
    return [point.id for point in points.list_points(repo.project())]


@pytest.mark.parametrize("jump", [3, 400, -400])
@pytest.mark.parametrize(
    ("path", "wipe"),
    [
        ("thesis.md", "rm thesis.md"),
        ("thesis.md", "echo oops > thesis.md"),
        ("README.md", "git reset -q --hard"),
    ],
)
def test_a_last_copy_outlives_thinning(repo, days, path, wipe, jump):
    work(repo, 2)
    repo.write({path: THESIS})
    point = save(repo)
    repo.run("sh", "-c", wipe)
    work(repo, 3)
    days(jump)
    work(repo, 20)
    days(max(0, 3 - jump))
    maintain(repo.project())
    assert len(ids(repo)) <= 23
    restore(repo.project(), point.id, [path])
    assert repo.read(path) == THESIS


def test_it_goes_90_days_after_it_vanished(repo, days):
    repo.write({"thesis.md": THESIS})
    point = save(repo)
    days(200)
    (repo / "thesis.md").unlink()
    work(repo, 31, lambda: days(2.95))
    maintain(repo.project())
    assert point.id in ids(repo)
    work(repo, 2, lambda: days(3))
    maintain(repo.project())
    assert point.id not in ids(repo)


def test_a_full_disk_takes_superseded_large_versions_and_leaves_small_files(repo):
    repo.git("config", "sentry.savepoints.max-disk", "500k")
    repo.write({"thesis.md": THESIS, "big": os.urandom(200_000)})
    point = save(repo)
    (repo / "thesis.md").unlink()
    work(repo, 12, lambda: repo.write({"big": os.urandom(200_000)}))
    maintain(repo.project())
    assert repo.project().store.size() < 1_200_000
    assert len(ids(repo)) == 13 and repo.project().faults() == {}
    assert "big" in restore(repo.project(), point.id).left_alone
    assert repo.read("thesis.md") == THESIS


def test_a_last_copy_goes_for_room_only_after_a_warning(repo, days):
    repo.git("config", "sentry.savepoints.max-disk", "100k")
    repo.write({"thesis.md": THESIS, "data.bin": os.urandom(300_000)})
    save(repo)
    repo.git("clean", "-fq")
    work(repo, 5)
    maintain(repo.project())
    assert "data.bin" in repo.project().faults()[room.WARNING]["message"]
    assert [each.path for each in lost(repo.project())] == ["data.bin", "thesis.md"]
    days(1.1)
    maintain(repo.project())
    assert list(repo.project().faults()) == [room.LOSS]
    assert [each.path for each in lost(repo.project())] == ["thesis.md"]
    assert len(ids(repo)) == 6


def test_lost_lists_what_is_nowhere_else_with_a_command_that_works(repo):
    odd = "my notes/it's $(x)*.md"
    repo.write({odd: "notes", "moved": "renamed", "back": "returns", "thesis.md": THESIS})
    save(repo)
    for name in (odd, "README.md", "back"):
        (repo / name).unlink()
    (repo / "moved").rename(repo / "elsewhere")
    repo.write({"thesis.md": "oops"})
    save(repo)
    repo.write({"back": "returns"})
    (found,) = repo.json("lost", cwd="src")
    assert found["path"] == odd
    assert {each.path for each in lost(repo.project(), overwritten=True)} == {odd, "thesis.md"}
    repo.run("sh", "-c", found["command"], cwd="src")
    assert repo.read(odd) == "notes"
    assert repo.json("lost") == []


def test_lost_sees_a_deletion_that_no_save_point_followed(repo):
    repo.write({"thesis.md": THESIS})
    point = save(repo)
    (repo / "thesis.md").unlink()
    assert [each[:2] for each in lost(repo.project())] == [("thesis.md", point.id)]


def test_lost_lists_the_files_of_a_removed_worktree(repo, tmp_path):
    repo.git("worktree", "add", "-q", tmp_path / "task")
    task = Sandbox(tmp_path / "task")
    task.write({"plan.md": "the plan"})
    save(task)
    assert lost(repo.project()) == []
    repo.git("worktree", "remove", "--force", task.path)
    (found,) = lost(repo.project())
    repo.run(*shlex.split(found.command))
    assert any(path.read_text() == "the plan" for path in tmp_path.rglob("plan.md"))
