"""Each refusal names its cause and leaves both sides as they were."""

import pytest

from gitsentry.base.errors import Refused
from gitsentry.ops import members
from gitsentry.ops import sync as syncing
from gitsentry.project import Project
from gitsentry.sync import address, refusals
from gitsentry.sync.keys import Key, encrypt
from tests.sync.machines import Machine, contents, put_back


@pytest.fixture
def refused(folder):
    def check(machine, refusal, words, action=None):
        def state():
            project = machine.project()
            ledger = project.store.brain_tip(), project.ledger.journal.lines()
            return contents(folder), ledger, address.configured(project)

        machine.note("waiting to be sent")
        before = state()
        with pytest.raises(refusal, match=words):
            (action or machine.sync)()
        assert state() == before

    return check


@pytest.fixture
def other(tmp_path):
    machine = Machine.create(tmp_path / "other")
    machine.commit({"other": "project"})
    return machine


def newest_bundle(machine, folder):
    before = set(folder.iterdir())
    machine.note("second")
    machine.sync()
    (path,) = set(folder.iterdir()) - before
    return path


def test_wrong_key(pair, folder, refused, monkeypatch):
    a, _ = pair
    monkeypatch.setenv("GITSENTRY_SYNC_KEY", Key().secret)
    refused(a, refusals.WrongKey, "wrong key")
    assert "wrong key" in a.project().faults()["sync"]["message"]
    fresh = a.clone("fresh")
    refused(fresh, refusals.WrongKey, "wrong key", lambda: fresh.join(folder))


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: data[:-40] + bytes([data[-40] ^ 1]) + data[-39:],
        lambda data: data[:-1],
        lambda data: data[:100],
        lambda data: b"",
        lambda data: data + b"x",
    ],
)
def test_tampered_or_truncated_bundle(pair, folder, refused, damage):
    a, b = pair
    path = newest_bundle(a, folder)
    path.write_bytes(damage(path.read_bytes()))
    for machine in pair:  # one of them has seen it whole
        refused(machine, refusals.Tampered, f"tampered or truncated.*{path.name}")
    a.sync(repair=True)
    b.sync()
    assert "second" in b.texts()
    assert a.project().faults() == b.project().faults() == {}


def test_tampered_roster(pair, folder, refused):
    path = folder / "000000001.keys.age"
    path.write_bytes(path.read_bytes()[:-5])
    refused(pair[0], refusals.Tampered, "keys.age")
    pair[0].sync(repair=True)
    assert pair[1].sync().pulled == 1


def test_a_bundle_encrypted_to_the_public_key_is_forged(pair, folder, refused, key):
    path = newest_bundle(pair[0], folder)
    path.write_bytes(encrypt(key.decrypt(path.read_bytes()), [key.public]))
    refused(pair[1], refusals.Forged, "forged")


def test_a_whole_remote_made_by_a_stranger(pair, folder, refused, key, monkeypatch, tmp_path):
    a, _ = pair
    stranger = a.clone("stranger")
    with monkeypatch.context() as patch:
        patch.setenv("GITSENTRY_SYNC_KEY", Key().secret)
        stranger.note("injected")
        stranger.join(tmp_path / "theirs")
        members.add(stranger.project(), key.public)
    put_back(folder, contents(tmp_path / "theirs"))
    refused(a, refusals.OtherProject, "another project")
    fresh = a.clone("fresh")
    refused(fresh, refusals.UnknownOwner, "forged", lambda: fresh.join(folder))


@pytest.mark.parametrize("emptied", [False, True])
def test_rolled_back(pair, folder, refused, emptied):
    a, b = pair
    earlier = contents(folder)
    newest_bundle(a, folder)
    b.sync()
    put_back(folder, {} if emptied else earlier)
    for machine in pair:
        refused(machine, refusals.RolledBack, "rolled back")
    refused(a, refusals.RolledBack, "rolled back", lambda: a.join(folder))
    b.sync(repair=True)
    assert a.sync().pulled == 1


def test_a_new_machine_notices_a_dropped_bundle(pair, folder, refused):
    a, b = pair
    dropped = newest_bundle(a, folder)
    newest_bundle(b, folder)
    dropped.unlink()
    fresh = a.clone("fresh")
    refused(fresh, refusals.RolledBack, "lacks 1 record", lambda: fresh.join(folder))


def test_a_repair_by_a_machine_that_lacks_what_was_lost(pair, folder):
    a, b = pair
    dropped = newest_bundle(a, folder)
    a.note("third")
    a.sync()
    dropped.unlink()
    b.sync(repair=True)
    assert b.texts() == ["first", "third"]
    a.sync()
    b.sync()
    a.sync()
    assert a.texts() == b.texts() == ["first", "second", "third"]
    assert a.tree() == b.tree()


def test_another_projects_brain(pair, folder, refused, other):
    refused(
        other, refusals.OtherProject, "another project's brain.*repo", lambda: other.join(folder)
    )
    with pytest.raises(refusals.OtherProject):
        syncing.init(Project.user_wide(), str(folder))
    assert other.join(folder, same_project=True).pulled == 1


def test_a_remote_replaced_by_another_projects(pair, folder, refused, other, tmp_path):
    other.note("foreign")
    other.join(tmp_path / "theirs")
    theirs = contents(tmp_path / "theirs")
    put_back(folder, theirs | contents(folder))
    refused(pair[0], refusals.OtherProject, "another project's brain")
    put_back(folder, theirs)
    refused(pair[0], refusals.OtherProject, "another", lambda: pair[0].sync(repair=True))


def test_fresh_clones_need_only_the_key_and_url(pair, folder, tmp_path, monkeypatch):
    a, _ = pair
    a.commit({"more": "history"})
    for fresh in (a.clone("shallow", "--depth=1"), Machine.create(tmp_path / "no-commit")):
        assert fresh.join(folder).pulled == 1
    monkeypatch.setenv("GITSENTRY_SYNC_URL", str(folder))
    assert a.clone("ci").sync().pulled == 1


def test_a_shallow_clone_of_another_project(a, folder, other, refused):
    a.git("remote", "add", "origin", "https://example.invalid/team/app.git")
    a.join(folder)
    other.commit({"more": "history"})
    shallow = other.clone("shallow", "--depth=1")
    shallow.git("remote", "set-url", "origin", "https://example.invalid/team/shop.git")
    refused(shallow, refusals.OtherProject, "team/app", lambda: shallow.join(folder))


def test_a_brain_older_than_its_projects_first_commit(tmp_path, folder, other, refused):
    early = Machine.create(tmp_path / "early")
    early.join(folder)
    early.commit({"first": "commit"})
    early.sync()
    refused(other, refusals.OtherProject, "another project", lambda: other.join(folder))


def test_a_cloned_repository_cannot_name_a_remote(a, folder):
    a.commit({".gitsentry.toml": f'[sync]\nurl = "{folder.as_uri()}"\n'})
    assert "not set up" in a.sentry("sync", code=2).stderr


class TestTeam:
    @pytest.fixture
    def mate(self, a, b, folder, monkeypatch, key):
        """Runs a function as a teammate, who has joined on the machine `b`."""
        theirs = Key()

        def run(work, *args, **options):
            with monkeypatch.context() as patch:
                patch.setenv("GITSENTRY_SYNC_KEY", theirs.secret)
                return work(*args, **options)

        run.key = theirs
        a.note("first")
        a.join(folder)
        team = members.add(a.project(), theirs.public, "Sam")
        with pytest.raises(refusals.UnknownOwner, match="--trust"):
            run(b.join, folder)
        run(b.join, folder, trust=team.owner_fingerprint)
        return run

    def test_reads_and_writes_from_any_machine(self, a, b, folder, mate):
        b.note("from Sam")
        mate(b.sync)
        a.sync()
        assert a.texts() == ["first", "from Sam"]
        assert mate(a.clone("laptop").join, folder).pulled == 2
        with pytest.raises(Refused, match="only the owner"):
            mate(members.add, b.project(), Key().public)

    def test_removal_rotates(self, a, b, folder, mate, refused):
        b.note("from Sam")
        mate(b.sync)
        before = contents(folder)
        assert members.remove(a.project(), "sam").rotations == 1
        assert [n for n in before.keys() & contents(folder) if ".trust" not in n] == []
        mate(refused, b, refusals.WrongKey, "was removed")
        mate(refused, b, refusals.WrongKey, "was removed", lambda: b.sync(repair=True))
        assert a.clone("fresh").join(folder).pulled == 2

        after = contents(folder)
        put_back(folder, before)
        refused(a, refusals.RolledBack, "members")
        b.note("written with the old key")
        mate(b.sync)
        put_back(folder, contents(folder) | after)
        a.sync()
        assert "written with the old key" not in a.texts()
        assert b"old key" not in a.on_remote()

    def test_a_rotation_that_was_killed_is_finished_by_a_teammate(self, a, b, mate, monkeypatch):
        def killed(*args, **options):
            raise KeyboardInterrupt

        with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
            patch.setattr("gitsentry.sync.remote.Remote.add", killed)
            members.rotate(a.project())
        b.note("after")
        assert mate(b.sync).objects == 4
        assert a.sync().pulled == 1
