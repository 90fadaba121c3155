import os
import time

from hypothesis import given
from hypothesis import strategies as st

from gitsentry.base import clock
from gitsentry.ops.restore import restore
from gitsentry.savepoints import points, retention
from gitsentry.savepoints.maintenance import maintain
from gitsentry.savepoints.points import SavePoint
from tests.savepoints.helpers import save, state

DAY, NOW = 86400, 1.8e9


@given(st.lists(st.tuples(st.floats(-DAY, 200 * DAY), st.booleans(), st.booleans()), max_size=80))
def test_thinning_spares_what_it_promises_and_is_stable(specs):
    made = [
        SavePoint(str(n), clock.iso(NOW - age), "", "", None, None, named=named, risky=risky)
        for n, (age, named, risky) in enumerate(sorted(specs))
    ]
    gone = retention.expired(made, NOW, 2 * DAY, 90 * DAY)
    assert not set(gone) & set(made[:20])
    for point in gone:
        age = NOW - clock.epoch(point.time)
        assert not point.named
        assert age > (30 if point.risky else 2) * DAY
    assert retention.expired([p for p in made if p not in gone], NOW, 2 * DAY, 90 * DAY) == []


def test_a_state_that_stood_for_months_counts_from_its_end():
    ages = [*range(25), 200 * DAY, 201 * DAY]
    made = [SavePoint(str(age), clock.iso(NOW - age), "", "", None, None) for age in ages]
    assert retention.expired(made, NOW, 2 * DAY, 90 * DAY) == made[-1:]


def test_old_ones_thin_out_and_named_ones_stay(repo, monkeypatch):
    with monkeypatch.context() as past:
        past.setattr(time, "time", lambda: 1.6e9)
        repo.write({"a": "named"})
        named, before = save(repo, named=True, message="keep me"), state(repo)
        for number in range(25):
            repo.write({"a": str(number)})
            save(repo)
    maintain(repo.project())
    assert len(points.list_points(repo.project())) == 21
    restore(repo.project(), named.id)
    assert state(repo) == before


def test_the_disk_is_bounded(repo):
    repo.git("config", "sentry.savepoints.max-disk", "500k")
    for _ in range(16):
        repo.write({"blob": os.urandom(200_000)})
        save(repo)
    maintain(repo.project())
    assert 3 <= len(points.list_points(repo.project())) <= 5
    assert repo.project().store.size() < 1_200_000


def test_kept_history_is_compacted_without_loss(repo):
    save(repo)
    start = repo.git("rev-parse", "HEAD")
    saved = []
    for number in range(34):
        repo.write({"a": str(number)})
        repo.git("add", "a")
        saved.append((save(repo), state(repo)))
    history = repo / ".git/sentry/history"
    maintain(repo.project())
    assert len(list(history.rglob("*.pack"))) == 1

    repo.commit({"big": os.urandom(3 << 20)})
    bloated = save(repo)
    repo.git("reset", "-q", "--hard", start)
    save(repo)
    repo.git("reflog", "expire", "--expire=now", "--all")
    repo.git("gc", "-q", "--prune=now")
    points.delete(repo.project(), [bloated])
    maintain(repo.project())
    assert sum(path.stat().st_size for path in history.rglob("*")) < 1 << 20
    for point, expected in saved[::11]:
        restore(repo.project(), point.id)
        assert state(repo) == expected
        repo.git("fsck")


def test_upkeep_starts_by_itself(repo, monkeypatch):
    monkeypatch.delenv("GITSENTRY_MAINTENANCE_AUTO")
    save(repo)
    with points.marker(repo.project()).edit() as known:
        known["unmaintained"][0] = 99
    repo.write({"a": "1"})
    save(repo)
    deadline = time.monotonic() + 120
    while not repo.project().store.brain_tip():
        assert time.monotonic() < deadline
        time.sleep(0.05)
    assert repo.json("maintain")["ok"]


def test_dropping_removes_the_files_and_saving_goes_on(repo):
    first = save(repo)
    repo.write({"notes": "zebra"})
    second = save(repo, named=True, message="named")
    (repo / "notes").unlink()
    assert repo.json("drop", second.id) == {"dropped": [second.id]}
    assert b"zebra" not in repo.project().store.git.run(
        "cat-file", "--batch-all-objects", "--batch"
    )
    assert points.latest(repo.project()) == first
    repo.sentry("drop", "--all")
    assert repo.json("checkpoints") == []
    assert repo.json("checkpoint")["created"]
