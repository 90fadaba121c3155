"""Five machines write, erase, sync, crash, fork and rotate at random, and end up the same."""

import random
import shutil
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gitsentry.base import disk
from gitsentry.brain.branch import Branch
from gitsentry.ops import members
from gitsentry.ops import sync as syncing
from gitsentry.sync import bundle, push
from gitsentry.sync.transports.folder import Folder
from tests.sync.machines import Machine

STEPS = {"write": 8, "sync": 5, "crash": 5, "overlap": 3, "erase": 3, "image": 1, "rotate": 1}


class Killed(BaseException):
    pass


def interrupted(work, after, interruption):
    """Run `work`, and `interruption` just before the write that follows `after` others."""
    left = [after]

    def counted(function):
        def wrapper(*args, **options):
            left[0] -= 1
            if left[0] == -1:
                interruption()
            return function(*args, **options)

        return wrapper

    places = [(Folder, name) for name in ("list", "upload", "download", "delete")]
    if interruption is die:
        places += [(disk, "write_atomic"), (disk, "remove"), (Branch, "commit")]
    with pytest.MonkeyPatch.context() as patch:
        for owner, name in places:
            patch.setattr(owner, name, counted(getattr(owner, name)))
        try:
            work()
        except Killed:
            return


def die():
    raise Killed


def play(root, seed, steps):
    rng = random.Random(seed)
    machines = [Machine.create(root / f"m{number}") for number in range(5)]
    for machine in machines:
        machine.join(root / "remote")
    written, erased = {}, set()
    for turn in range(steps):
        (step,) = rng.choices(list(STEPS), STEPS.values())
        machine, other = rng.sample(machines, 2)
        if step == "write":
            for number in range(rng.randint(1, 4)):
                text = f"<{turn}.{number}>"
                written[machine.note(text)] = text
        elif step == "erase" and (known := [r.id for r in machine.records() if r.kind == "note"]):
            erased.add(doomed := rng.choice(sorted(known, key=written.get)))
            machine.erase(doomed)
        elif step == "sync":
            machine.sync()
        elif step == "crash":
            interrupted(machine.sync, rng.randrange(40), die)
        elif step == "overlap":
            interrupted(machine.sync, rng.randrange(1, 8), other.sync)
        elif step == "rotate":
            interrupted(lambda m=machine: members.rotate(m.project()), rng.randrange(80), die)
        elif step == "image":
            other.sync()  # then its disk is overwritten
            machines[machines.index(other)] = machine.image(f"image{turn}")

    for machine in machines * 2:
        machine.sync()
    fresh = Machine.create(root / "fresh")
    fresh.join(root / "remote")
    expected = sorted(text for id, text in written.items() if id not in erased)
    everywhere = fresh.on_remote()
    for machine in (*machines, fresh):
        assert machine.texts() == expected
        assert machine.tree() == fresh.tree()
        assert machine.is_sound()
        everywhere += machine.stored()
    assert [id for id in erased if written[id].encode() in everywhere] == []


@pytest.fixture
def cramped(monkeypatch):
    """Small bundles and early compaction, so that a short run meets both."""
    monkeypatch.setattr(bundle, "FULL", 1500)
    monkeypatch.setattr(push, "MAX_SMALL", 3)
    monkeypatch.setattr(push, "MERGED", 3)
    monkeypatch.setattr(syncing, "refresh_index", lambda project, progress: None)


@settings(max_examples=6)
@given(seed=st.integers(0, 1 << 32))
def test_five_machines_converge(cramped, tmp_path, seed):
    root = Path(tempfile.mkdtemp(dir=tmp_path))
    play(root, seed, 50)
    shutil.rmtree(root, ignore_errors=True)
