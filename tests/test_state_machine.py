"""Random edits, git operations, save points, restores, upkeep and syncs, against a model."""

import os
import random
import shutil

import pytest

from gitsentry.base.errors import Refused
from gitsentry.ops.restore import redo, restore, undo
from gitsentry.savepoints.maintenance import maintain
from gitsentry.sync.keys import Key
from tests.savepoints.helpers import save, state
from tests.state_machine.machine import Machine as Workplace
from tests.sync.machines import Machine as Replica

SEEDS = range(*map(int, os.environ.get("STATE_MACHINE_SEEDS", "3").split(":")))
PATHS = ["a", "b", "d", "d/a", "d/e", "d/e/f", "é x", "src/app.py", "README.md"]
GIT = [
    "add -A",
    "add -N .",
    "add a",
    "rm -rq --cached d",
    "commit -qm step",
    "commit -qam step",
    "commit -q --amend -m again",
    "reset -q",
    "reset -q --hard",
    "reset -q --hard HEAD~1",
    "reset -q --soft HEAD~1",
    "clean -fdq",
    "stash -qu",
    "stash pop -q",
    "stash clear",
    "switch -qC side",
    "switch -q main",
    "switch -q --detach",
    "merge -q --no-edit side",
    "merge --abort",
]


class Machine:
    def __init__(self, repo, other, seed):
        self.repo, self.other, self.rng = repo, other, random.Random(seed)
        self.saved = {}
        self.notes = set()

    def edit(self):
        path = self.repo / self.rng.choice(PATHS)
        for above in reversed(path.relative_to(self.repo.path).parents):
            if (self.repo / above).is_symlink() or (self.repo / above).is_file():
                (self.repo / above).unlink()
        path.parent.mkdir(parents=True, exist_ok=True)
        choice = self.rng.random()
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        elif path.is_symlink() or choice < 0.3:
            path.unlink(missing_ok=True)
        if choice < 0.1:
            path.symlink_to(self.rng.choice(["src", "a", "missing"]))
        elif choice > 0.2:
            path.write_bytes(
                self.rng.choice([b"", b"one\n", b"two\n", b"x\r\n", self.rng.randbytes(9)])
            )
            path.chmod(self.rng.choice([0o644, 0o644, 0o755, 0o600]))

    def git(self):
        self.repo.git(*self.rng.choice(GIT).split(), code=None)

    def collect(self):
        self.repo.git("reflog", "expire", "--expire=now", "--all")
        self.repo.git("gc", "-q", "--prune=now")
        maintain(self.repo.project())
        self.repo.project().store.collect()

    def save(self):
        now = state(self.repo)
        assert self.saved.setdefault(save(self.repo).id, now) == now == state(self.repo)

    def restore(self, id=None):
        id = id or self.rng.choice(list(self.saved))
        before, refs = state(self.repo), self.repo.git("for-each-ref")
        result = restore(self.repo.project(), id)
        assert (state(self.repo), self.repo.git("for-each-ref")) == (self.saved[id], refs)
        if result.saved:
            assert self.saved.setdefault(result.saved, before) == before

    def undo_and_redo(self):
        before = state(self.repo)
        try:
            result = undo(self.repo.project())
        except Refused:
            return
        assert state(self.repo) == self.saved.get(result.id, state(self.repo))
        redo(self.repo.project())
        assert state(self.repo) == before

    def remember(self):
        self.notes.add(self.rng.choice([self.repo, self.other]).note("n"))

    def sync(self):
        before = state(self.repo)
        self.rng.choice([self.repo, self.other]).sync()
        assert state(self.repo) == before


@pytest.fixture
def replicas(repo, tmp_path, monkeypatch):
    monkeypatch.setenv("GITSENTRY_SYNC_KEY", Key().secret)
    repo = Replica(repo.path)
    other = repo.clone("other")
    for replica in (repo, other):
        replica.join(tmp_path / "remote")
    return repo, other


@pytest.mark.parametrize("seed", SEEDS)
def test_each_version_that_a_hook_saw_is_restorable_or_reported(
    replicas, seed, monkeypatch, request
):
    monkeypatch.setenv("GITSENTRY_DEBUG", "1")
    machine = Workplace(*replicas, seed, monkeypatch)
    try:
        machine.run()
    finally:
        request.node.user_properties.append(("steps", machine.steps))


@pytest.mark.parametrize("seed", range(6))
def test_every_save_point_restores_exactly(replicas, seed):
    repo, other = replicas
    machine = Machine(repo, other, seed)
    machine.save()
    steps = {"edit": 12, "git": 8, "save": 5, "restore": 2, "undo_and_redo": 1}
    steps |= {"collect": 0.5, "remember": 1.5, "sync": 1.5}
    for step in machine.rng.choices(list(steps), list(steps.values()), k=90):
        getattr(machine, step)()
    machine.collect()
    for id in list(machine.saved):
        machine.restore(id)
    repo.git("fsck")
    other.sync()
    for replica in (repo, other):
        replica.sync()
        assert replica.is_sound()
        assert {r.id for r in replica.records() if r.kind == "note"} == machine.notes
