import json
import re
import zipfile

import pytest

from gitsentry.base.errors import Refused, SentryError
from gitsentry.brain.record import Record
from gitsentry.ops import members
from gitsentry.ops.backup import export_brain, import_brain
from gitsentry.sync.keys import Key
from gitsentry.sync.refusals import OtherProject, WrongKey
from tests.sandbox import ROOT, Sandbox, tool
from tests.sync.machines import Machine


@pytest.fixture
def backup(a, tmp_path):
    a.notes("one", "two")
    export_brain(a.project(), str(tmp_path / "brain.backup"))
    return tmp_path / "brain.backup"


def test_round_trip_from_the_command_line(a, b, tmp_path):
    a.notes("plain words", "two")
    assert a.json("sync", "export", file := tmp_path / "brain.backup")["records"] == 2
    assert b"plain words" not in file.read_bytes()
    assert [b.json("sync", "import", file)["records"] for _ in range(2)] == [2, 0]
    assert b.records() == a.records()


def test_an_old_backup_does_not_undo_an_erasure(a, backup):
    a.erase(a.records()[0].id)
    import_brain(a.project(), str(backup))
    assert a.texts() == ["two"]


@pytest.mark.parametrize(
    "damage", [lambda d: d[:-30], lambda d: d[:400] + bytes([d[400] ^ 1]) + d[401:], lambda d: b""]
)
def test_a_damaged_backup_changes_nothing(b, backup, damage):
    backup.write_bytes(damage(backup.read_bytes()))
    with pytest.raises(Refused, match="truncated, tampered"):
        import_brain(b.project(), str(backup))
    assert b.texts() == []


def test_a_backup_with_a_bundle_taken_out(b, backup, tmp_path):
    with zipfile.ZipFile(backup) as whole, zipfile.ZipFile(tmp_path / "part", "w") as part:
        part.writestr(name := "000000001.keys.age", whole.read(name))
    with pytest.raises(Refused, match="truncated"):
        import_brain(b.project(), str(tmp_path / "part"))


def test_another_project_or_key(b, backup, tmp_path, monkeypatch):
    other = Machine.create(tmp_path / "other")
    other.commit({"other": "project"})
    with pytest.raises(OtherProject):
        import_brain(other.project(), str(backup))
    monkeypatch.setenv("GITSENTRY_SYNC_KEY", Key().secret)
    with pytest.raises(WrongKey):
        import_brain(b.project(), str(backup))


def test_export_replaces_only_a_backup(a, backup):
    a.note("three")
    assert export_brain(a.project(), str(backup)).records == 3
    with pytest.raises(SentryError, match="not a backup"):
        export_brain(a.project(), str(a / "README.md"))


def test_the_documented_recovery_with_stock_age_and_git(pair, folder, key, tmp_path):
    a, b = pair
    tool("age")
    b.erase(b.notes('é and "quotes"\nin two lines', "doomed")[1])
    b.sync()
    members.rotate(a.project())
    a.note("after the rotation")
    a.project().ledger.append(Record("savepoint", "before: rm -rf build"))
    a.sync()
    (tmp_path / "key.txt").write_text(key.secret)
    recovery = (ROOT / "docs/sync.md").read_text("utf-8").partition("## Recovery")[2]
    script = re.search(r"```sh\n(.*?)```", recovery, re.DOTALL)[1]
    Sandbox(tmp_path).run("sh", "-ec", script)
    lines = [json.loads(line) for line in (tmp_path / "records.jsonl").read_bytes().splitlines()]
    opened = map(json.loads, (tmp_path / "private.jsonl").read_bytes().splitlines())
    lines += [{"body": body} for _, body in opened]
    assert sorted(x["body"]["text"] for x in lines if "body" in x) == sorted(
        record.text for record in a.records()
    )
    Sandbox(tmp_path / "recovered").git("fsck", "--strict")
