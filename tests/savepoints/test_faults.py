import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from gitsentry.brain.verify import verify
from gitsentry.ops.restore import restore, undo
from gitsentry.savepoints import points
from gitsentry.savepoints.maintenance import maintain
from tests.faults import after_each_kill
from tests.sandbox import Sandbox
from tests.savepoints.helpers import files, save, state, wipe


@pytest.fixture
def busy(repo):
    """A save point, and staged and unstaged work since."""
    save(repo)
    repo.write({"README.md": "staged"})
    repo.git("add", "-A")
    repo.write({"README.md": "unstaged", "new/file": "n"})
    (repo / "new/file").chmod(0o600)
    return repo


def test_a_snapshot_killed_at_each_step(busy):
    before = state(busy)
    for copy in after_each_kill(busy, save):
        assert state(copy) == before
        copy.project().store.collect()
        point = save(copy)
        wipe(copy)
        restore(copy.project(), point.id)
        assert state(copy) == before
        assert verify(copy.project().ledger).ok


def test_a_restore_killed_at_each_step_says_so_and_loses_nothing(busy):
    (old,) = points.list_points(busy.project())
    before, told = state(busy), 0
    for copy in after_each_kill(busy, lambda copy: restore(copy.project(), old.id)):
        (copy / ".git/index.lock").unlink(missing_ok=True)
        if fault := copy.project().faults():
            told += 1
            assert "did not finish" in next(iter(fault.values()))["message"]
        if state(copy) != before:
            assert fault or copy.git("status", "--porcelain") == ""
            undo(copy.project())
            assert copy.project().faults() == {}
        assert state(copy) == before
    assert told


def test_the_next_command_tells_of_a_killed_restore(busy):
    (old,) = points.list_points(busy.project())
    kills = after_each_kill(busy, lambda copy: restore(copy.project(), old.id))
    copy = next(copy for copy in kills if copy.project().faults())
    assert f"git sentry restore {old.id}" in copy.sentry("checkpoints").stderr
    copy.sentry("restore", old.id)
    assert (copy.sentry("checkpoints").stderr, copy.git("status", "--porcelain")) == ("", "")


def test_upkeep_killed_at_each_step(busy):
    point, before = save(busy), state(busy)
    wipe(busy)
    for copy in after_each_kill(busy, lambda copy: copy.project().store.collect()):
        maintain(copy.project())
        restore(copy.project(), point.id)
        assert state(copy) == before


@pytest.mark.parametrize("how", [shutil.move, shutil.copytree])
def test_a_moved_or_copied_repository_keeps_its_save_points(busy, tmp_path, how):
    before = state(busy)
    save(busy)
    wipe(busy)
    elsewhere = Sandbox(how(busy.path, tmp_path / "elsewhere"))
    shutil.rmtree(busy.path, ignore_errors=True)
    undo(elsewhere.project())
    assert state(elsewhere) == before


def test_stale_locks_hold_nothing_up(busy):
    home = busy / ".git/sentry"
    for lock in ("store.git/packed-refs.lock", "store.git/refs/heads/brain.lock", "store.lock"):
        (home / lock).touch()
    for index in list(home.glob("worktrees/main/index-*")):
        index.with_suffix(".lock").touch()
    assert busy.json("checkpoint")["created"]
    assert busy.json("maintain")["ok"]


def test_eight_agents_at_once(repo):
    def agent(number):
        saved = []
        for round in range(3):
            repo.write({f"agent{number}.txt": str(round)})
            saved.append((repo.json("checkpoint")["id"], f"agent{number}.txt", str(round)))
        return saved

    with ThreadPoolExecutor(9) as pool:
        upkeep = pool.submit(lambda: [repo.project().store.collect() for _ in range(5)])
        saved = [each for agent_saved in pool.map(agent, range(8)) for each in agent_saved]
        upkeep.result()
    store = repo.project().store
    assert [store.git.text("show", f"{id}:{name}") for id, name, _ in saved] == [
        s[2] for s in saved
    ]
    assert verify(repo.project().ledger).ok
    assert len(files(repo)) == 10
