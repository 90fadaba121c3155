import threading

import pytest

from gitsentry.brain.record import Record
from gitsentry.brain.repair import repair
from gitsentry.sync import bundle, exchange, push
from gitsentry.sync.remote import Remote
from gitsentry.sync.status import status
from gitsentry.sync.transports.folder import Folder
from tests.sync.machines import Machine, contents


def agree(*machines):
    for machine in (*machines, *machines):
        machine.sync()
    assert len({machine.tree() for machine in machines}) == 1
    assert all(machine.is_sound() for machine in machines)
    return machines[0].texts()


def test_offline_writes_and_erasures_converge(a, b, url):
    doomed = a.note("doomed text")
    old = a.note("old fact", data={"valid_until": "2030-01-01T00:00:00.000Z"})
    b.note("from b", files=("src/app.py",))
    assert a.join(url).created
    assert not b.join(url).created
    b.note("new fact", data={"supersedes": [old]})
    b.project().ledger.append(Record("handoff", "next: tests", key="main"))
    b.erase(doomed)
    assert agree(a, b) == ["from b", "new fact", "old fact"]
    assert a.records() == b.records()
    assert b"old fact" in a.on_remote()
    assert b"doomed text" not in a.on_remote() + a.stored() + b.stored()


def test_a_sync_with_no_news_moves_no_bundle(pair, folder):
    before = contents(folder)
    done = pair[0].sync()
    assert (done.pulled, done.pushed, done.uploaded_bytes) == (0, 0, 0)
    assert done.downloaded_bytes == len(before["000000001.keys.age"])
    assert contents(folder) == before


def test_new_notes_are_sent_without_opening_the_branch(pair, monkeypatch):
    a, b = pair
    with monkeypatch.context() as patch:
        patch.delattr("gitsentry.brain.ledger.Ledger.branch")
        for text in ("second", "third"):
            a.note(text)
            assert a.sync().pushed == 1
    assert agree(b, a) == ["first", "second", "third"]


def test_an_erased_record_that_is_imported_again_is_not_sent(pair):
    a, b = pair
    a.erase(doomed := a.note("doomed text"))
    a.sync()
    a.note("doomed text", id=doomed)
    a.sync()
    assert b"doomed text" not in a.on_remote()
    assert agree(a, b) == ["first"]


def test_the_remote_shows_no_content(pair, folder):
    (record,) = pair[0].records()
    everything = b"".join(name.encode() + data for name, data in contents(folder).items())
    for known in (record.text, record.id, record.replica, "repo", "manifest"):
        assert known.encode() not in everything


def test_an_erasure_reaches_the_bundles_of_a_machine_that_never_returns(pair):
    a, b = pair
    doomed = b.note("doomed text")
    b.sync()
    a.sync()
    a.erase(doomed)
    a.sync()
    assert b"doomed text" not in a.on_remote()
    fresh = a.clone("fresh")
    fresh.join(a.sync().url)
    assert fresh.texts() == ["first"]


def test_an_erased_body_does_not_come_back(pair, folder):
    a, b = pair
    doomed = a.note("doomed text")
    a.sync()
    b.sync()
    stale = contents(folder)
    a.erase(doomed)
    a.sync()
    for name, data in stale.items():  # as a mirroring program may do
        (folder / name).write_bytes(data)
    b.note("written while stale")
    b.sync()
    assert b"doomed text" not in b.on_remote() + b.stored()


def test_pulled_records_are_recalled_and_erased_ones_leave_the_index(pair):
    from gitsentry.memory.recall import recall

    a, b = pair
    doomed = a.note("the zanzibar gateway times out")
    a.sync()
    b.sync()
    assert [hit.id for hit in recall(b.project(), "zanzibar")] == [doomed]
    a.erase(doomed)
    a.sync()
    b.sync()
    files = [path for path in (b / ".git/sentry").rglob("*") if path.is_file()]
    assert not [path for path in files if b"zanzibar" in path.read_bytes()]


def test_compaction_bounds_the_object_count(pair, monkeypatch):
    a, b = pair
    monkeypatch.setattr(push, "MAX_SMALL", 4)
    monkeypatch.setattr(push, "MERGED", 3)
    for number in range(14):
        pair[number % 2].note(f"note {number}")
        assert pair[number % 2].sync().objects <= 5
    assert len(agree(a, b)) == 15


def test_writers_side_by_side(a, b, url, monkeypatch):
    monkeypatch.setattr(push, "MAX_SMALL", 2)
    monkeypatch.setattr(push, "MERGED", 2)
    machines, failures = [a, b, a.clone("c")], []
    for machine in machines:
        machine.join(url)

    def work(machine):
        try:
            for number in range(3):
                machine.note(f"{machine.path.name} {number}")
                machine.sync()
        except Exception as error:
            failures.append(error)

    threads = [threading.Thread(target=work, args=[machine]) for machine in machines]
    for step in (threading.Thread.start, threading.Thread.join):
        for thread in threads:
            step(thread)
    assert failures == []
    assert len(agree(*machines)) == 9


def test_a_sync_outlasts_writers_who_keep_replacing_what_it_reads(pair, folder, monkeypatch):
    a, b = pair
    monkeypatch.setattr(push, "MAX_SMALL", 1)
    monkeypatch.setattr(exchange.time, "sleep", lambda seconds: None)
    a.note("second")
    a.sync()
    races, download = iter(range(2 * exchange.ROUNDS)), Folder.download

    def overtaken(transport, name, path):
        is_bs = name.endswith(".bundle.age") and path.startswith(str(b.path))
        if is_bs and (number := next(races, None)) is not None:
            a.note(f"race {number}")
            a.sync()
        download(transport, name, path)

    monkeypatch.setattr(Folder, "download", overtaken)
    b.sync()
    assert len(b.texts()) == 2 + 2 * exchange.ROUNDS


def test_a_cut_short_upload_holds_back_blanks_until_their_erasure_arrives(pair, monkeypatch):
    a, b = pair
    a.erase(a.notes("kept", "doomed text", "later")[1])
    monkeypatch.setattr(bundle, "FULL", 1)
    add = Remote.add

    def until_the_erasure(remote, draft, **options):
        if b"erasure" in draft.runs[0].lines[0]:
            raise KeyboardInterrupt
        add(remote, draft, **options)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Remote, "add", until_the_erasure)
        a.sync()
    b.sync()
    assert b.texts() == ["first", "kept"]
    assert a.sync().pushed == 1
    assert agree(a, b) == ["first", "kept", "later"]


@pytest.mark.parametrize("restore", [Machine.copy, Machine.image])
def test_a_restored_machine_lags_its_own_uploads(pair, restore):
    a, b = pair
    restored = restore(a, "restored")
    a.note("after the backup")
    a.sync()
    restored.sync()
    restored.note("after the restore")
    assert agree(restored, b) == ["after the backup", "after the restore", "first"]


@pytest.mark.parametrize("length", [1, 2, 3])
def test_a_cloned_disk_forks_the_chain(pair, length):
    a, b = pair
    twin = a.image("twin")
    a.notes("a0", "a1")
    twin.notes(*(texts := [f"t{n}" for n in range(length)]))
    twin.erase(twin.note("doomed text"))
    assert agree(a, twin, b) == ["a0", "a1", "first", *texts]
    a.note("z1")
    twin.note("z2")
    assert agree(twin, a, b)[-2:] == ["z1", "z2"]


def test_both_sides_of_a_fork_reach_the_remote(pair, folder):
    a, b = pair
    twin, common = a.image("twin"), contents(folder)
    a.note("from a")
    a.sync()
    b.sync()
    from_a = {name: data for name, data in contents(folder).items() if name not in common}
    for name in from_a:
        (folder / name).unlink()
    twin.notes("twin 1", "twin 2")
    twin.sync()
    for name, data in from_a.items():
        (folder / name).write_bytes(data)
    fresh = a.clone("fresh")
    fresh.join(folder)
    assert fresh.texts() == ["first", "from a", "twin 1", "twin 2"]
    a.note("more from a")
    assert agree(b, fresh, a, twin) == ["first", "from a", "more from a", "twin 1", "twin 2"]


def test_a_locally_edited_record_is_not_sent_and_a_repaired_ledger_syncs(pair):
    a, b = pair
    a.notes("second", "third")
    a.sync()
    a.notes("fourth", "fifth")
    ledger = a.project().ledger
    ledger.fold()
    branch = ledger.branch()
    (path,) = branch.segments(branch.replicas()[0])
    branch._write({path: branch.read(path).replace(b"second", b"x").replace(b"fourth", b"y")})
    branch.commit("Damage")
    with pytest.raises(Exception, match="doctor --fix"):
        a.sync()
    repair(ledger)
    assert agree(a, b) == ["fifth", "first", "fourth", "second", "third"]


def test_status_counts_what_is_not_yet_sent(pair):
    a, _ = pair
    a.notes("one", "two")
    a.project().ledger.fold()
    a.note("three")
    assert status(a.project()).pending == 3
    a.sync()
    assert status(a.project()).pending == 0


def test_moving_to_another_remote(pair, tmp_path):
    a, b = pair
    b.note("unsent")
    assert a.join(tmp_path / "second").created
    b.join(tmp_path / "second")
    assert agree(a, b) == ["first", "unsent"]
