import shutil

import pytest

from gitsentry.base.errors import SentryError
from gitsentry.brain.entry import Damaged
from gitsentry.brain.record import Record
from gitsentry.brain.verify import verify
from tests.sandbox import Sandbox


def notes(count, prefix="note"):
    return [Record("note", f"{prefix} {n}") for n in range(count)]


def texts(project):
    return [record.text for record in project.catalog.all()]


def test_readers_see_the_branch_and_the_journal(repo):
    project = repo.project()
    project.ledger.extend(notes(600))
    project.ledger.fold()
    project.ledger.append(Record("decision", "last", files=("a\udcff.py",), data={"n": [1.5]}))

    assert texts(project) == [f"note {n}" for n in range(600)] + ["last"]
    (last,) = project.catalog.find(kinds=["decision"])
    assert (last.files, last.data) == (("a\udcff.py",), {"n": [1.5]})
    assert verify(project.ledger)[:2] == (True, 601)
    project.store.git.run("fsck", "--strict")


def test_a_copied_repository_is_a_new_replica_and_merges_back(repo, tmp_path):
    original = repo.project()
    first = original.ledger.append(Record("note", "shared"))
    copy = Sandbox(shutil.copytree(repo.path, tmp_path / "copy")).project()

    assert copy.ledger.append(Record("note", "there")).replica != first.replica
    assert original.ledger.append(Record("note", "here")).replica == first.replica
    original.ledger.absorb(copy.ledger.entries())
    copy.ledger.absorb(original.ledger.entries())

    assert texts(original) == texts(copy)
    assert sorted(texts(copy)) == ["here", "shared", "there"]
    assert original.ledger.branch().tree.id == copy.ledger.branch().tree.id


def test_a_moved_repository_stays_the_same_replica(repo, tmp_path):
    first = repo.project().ledger.append(Record("note", "one"))
    moved = Sandbox(repo.path.rename(tmp_path / "moved")).project()
    assert moved.ledger.append(Record("note", "two")).replica == first.replica


def test_entries_that_break_a_chain_are_refused_whole(repo, tmp_path):
    other = Sandbox.create(tmp_path / "other").project()
    other.ledger.extend(notes(3))
    entries = list(other.ledger.entries())
    project = repo.project()

    for bad in (entries[2], entries[1]._replace(body={"text": "x"}), entries[1].without_body()):
        with pytest.raises(Damaged):
            project.ledger.absorb([entries[0], bad])
    assert texts(project) == []


@pytest.mark.parametrize("folded", [False, True])
def test_an_erased_body_is_nowhere_and_never_returns(repo, tmp_path, folded):
    project = repo.project()
    doomed = project.ledger.append(Record("note", "zebra-crossing"))
    project.ledger.extend(notes(3))
    stale = Sandbox.create(tmp_path / "stale").project()
    stale.ledger.absorb(project.ledger.entries())
    if folded:
        project.ledger.fold()
    assert project.catalog.get(doomed.id).text == "zebra-crossing"

    project.ledger.erase([doomed.id])
    project.ledger.absorb(stale.ledger.entries())
    stale.ledger.absorb(project.ledger.entries())

    for side in (project, stale):
        assert side.catalog.get(doomed.id).erased
        assert verify(side.ledger).ok
        assert b"zebra" not in side.store.git.run("cat-file", "--batch-all-objects", "--batch")
    files = [path for path in (repo / ".git/sentry").rglob("*") if path.is_file()]
    assert not [path for path in files if b"zebra" in path.read_bytes()]


@pytest.mark.parametrize("damage", [b"", b"not a database" * 500])
def test_the_catalog_rebuilds_itself(repo, damage):
    project = repo.project()
    project.ledger.extend(notes(300))
    project.ledger.fold()
    expected = texts(project)
    project.catalog.close()
    for file in (repo / ".git/sentry").glob("catalog.db*"):
        file.write_bytes(damage)
    assert texts(repo.project()) == expected


def test_the_catalog_lists_keys_and_pages(repo):
    project = repo.project()
    project.ledger.extend(Record("counter", str(n), key="ab"[n % 2]) for n in range(6))
    catalog = project.catalog
    assert catalog.keys("counter") == ["a", "b"]
    page = catalog.find(kinds=["counter"], key="a", limit=2)
    assert [r.text for r in page + catalog.find(key="a", before=page[-1])] == ["4", "2", "0"]


@pytest.mark.parametrize(
    ("record", "cause"),
    [
        (Record("note", "x" * (2 << 20)), "limit of 1 MB"),
        (Record("note", "x", data={"n": float("nan")}), "only JSON"),
        (Record("note", "x", files="a.py"), "lists of text"),
    ],
    ids=["size", "nan", "type"],
)
def test_a_bad_record_is_refused(repo, record, cause):
    with pytest.raises(SentryError, match=cause):
        repo.project().ledger.append(record)
    assert texts(repo.project()) == []
