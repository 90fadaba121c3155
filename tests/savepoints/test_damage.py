"""Store files that are damaged behind gitsentry's back."""

import os
import time

import pytest

from gitsentry.brain.record import Record
from gitsentry.git.loose import object_id
from gitsentry.ops.drop import drop
from gitsentry.ops.restore import restore, undo
from gitsentry.savepoints import integrity, points, repair
from gitsentry.savepoints.maintenance import maintain
from gitsentry.savepoints.workspace import mend
from tests.sandbox import Sandbox
from tests.savepoints.damage import HARMS, harm
from tests.savepoints.helpers import save, state

THESIS = b"".join(b"line %d of the thesis\n" % n for n in range(200))


def store(repo):
    return repo / ".git/sentry/store.git"


def loose(repo, oid):
    return store(repo) / "objects" / oid[:2] / oid[2:]


def problems(repo):
    return integrity.problems(repo.project())


@pytest.fixture
def saved(repo):
    save(repo)
    repo.write({"docs/thesis.md": THESIS})
    point = save(repo)
    time.sleep(0.02)  # a deletion shows only in a folder's time, which is coarse
    return point


@pytest.mark.parametrize("how", HARMS)
@pytest.mark.parametrize("part", ["blob", "tree", "details", "commit"])
def test_a_damaged_object_is_not_reused(repo, saved, how, part):
    oid = object_id("blob", THESIS) if part == "blob" else getattr(saved, part)
    before = state(repo)
    harm(loose(repo, oid), how)
    assert problems(repo)
    save(repo, risky=True)
    (repo / "docs/thesis.md").unlink()
    undo(repo.project())
    assert state(repo) == before
    assert (problems(repo), repo.project().faults()) == ([], {})


@pytest.mark.parametrize("how", HARMS)
@pytest.mark.parametrize("pattern", ["packed-refs", "objects/pack/*.pack", "objects/pack/*.idx"])
def test_saving_and_undo_work_after_damage_to_packed_files(repo, saved, how, pattern):
    repo.project().store.collect()
    maintain(repo.project())
    time.sleep(0.02)
    for path in store(repo).glob(pattern):
        harm(path, how)
    assert problems(repo) or (pattern, how) == ("packed-refs", "flipped")  # may hit an unused line
    repo.write({"new": "work"})
    before = state(repo)
    save(repo)
    (repo / "new").unlink()
    (repo / "docs/thesis.md").unlink()
    undo(repo.project())
    assert state(repo) == before
    maintain(repo.project())
    assert problems(repo) == []
    if not pattern.endswith(".pack"):
        assert repo.project().faults() == {}
        restore(repo.project(), saved.id)
        assert not (repo / "new").exists()


def test_lost_refs_come_back_with_their_names_and_dropped_ones_do_not(repo, saved):
    save(repo, named=True, message="draft")
    repo.write({"a": "1"})
    doomed = save(repo)
    repo.write({"a": "2"})
    save(repo)
    maintain(repo.project())
    points.delete(repo.project(), [doomed])
    listed = points.list_points(repo.project())
    harm(store(repo) / "packed-refs", "halved")
    assert [p["id"] for p in repo.json("checkpoints")] == [p.id for p in listed]
    assert points.find(repo.project(), "draft").id == saved.id


def test_erasing_prunes_no_save_point_that_lost_its_ref(repo, saved):
    maintain(repo.project())
    note = repo.project().ledger.append(Record("note", "private"))
    repo.project().ledger.fold()
    harm(store(repo) / "packed-refs", "emptied")
    repo.project().ledger.erase([note.id])
    assert points.find(repo.project(), saved.id) == saved


@pytest.mark.parametrize("pattern", ["packed-refs", "objects/pack/*"])
@pytest.mark.parametrize("how", ["emptied", "halved"])
def test_the_hook_saves_on_a_damaged_store_and_its_advice_holds(repo, saved, pattern, how):
    maintain(repo.project())
    for path in store(repo).glob(pattern):
        harm(path, how)
    assert "git sentry restore" in repo.before_bash("rm -r docs")["additionalContext"]
    (repo / "docs/thesis.md").unlink()
    restore(repo.project(), points.latest(repo.project()).id, ["docs"])
    assert (repo / "docs/thesis.md").read_bytes() == THESIS


def test_one_bad_byte_in_a_pack_costs_one_file(repo):
    contents = {f"file{n}": os.urandom(20_000) for n in range(9)}
    repo.write(contents)
    point = save(repo)
    repo.git("clean", "-fq")
    save(repo)
    repo.project().store.collect()
    harm(next(store(repo).glob("objects/pack/*.pack")), "flipped")
    mend(repo.project(), thorough=True)
    (gone,) = points.find(repo.project(), point.id).skipped
    assert gone in repo.project().faults()[repair.LOSS]["message"]
    restore(repo.project(), point.id)
    del contents[gone]
    assert {p.name: p.read_bytes() for p in repo.path.glob("file*")} == contents


def test_doctor_mends_what_it_can_and_names_the_rest(repo):
    repo.sentry("init")
    repo.write({"gone.txt": "only copy", "here.txt": "still here"})
    point = save(repo)
    (repo / "gone.txt").unlink()
    save(repo)
    for content in (b"only copy", b"still here"):
        harm(loose(repo, object_id("blob", content)), "emptied")
    assert not repo.json("verify", code=1)["ok"]
    checks = {check["name"]: check for check in repo.json("doctor", "--fix")["checks"]}
    assert checks["store"]["status"] == "warn"
    assert "gone.txt" in checks["store"]["detail"] and "here.txt" not in checks["store"]["detail"]
    assert repo.json("verify")["ok"]
    assert (
        repo.project().store.git.text(
            "show", f"{points.find(repo.project(), point.id).tree}:here.txt"
        )
        == "still here"
    )


@pytest.mark.parametrize("how", ["halved", "deleted"])
def test_damaged_history_is_taken_from_the_project_again(repo, saved, how):
    repo.commit({"second": "commit"})
    point, before = save(repo), state(repo)
    for path in (repo / ".git/sentry/history").glob("*/pack/*.pack"):
        harm(path, how)
    assert problems(repo)
    mend(repo.project(), thorough=True)
    assert (problems(repo), repo.project().faults()) == ([], {})
    repo.git("reset", "-q", "--hard", "HEAD~1")
    repo.git("reflog", "expire", "--expire=now", "--all")
    repo.git("gc", "-q", "--prune=now")
    restore(repo.project(), point.id)
    assert state(repo) == before


def test_a_corrupt_loose_object_in_history_stops_no_save_point(repo, saved):
    head = repo.git("rev-parse", "HEAD")
    harm(repo / f".git/sentry/history/top-sha1/{head[:2]}/{head[2:]}", "halved")
    repo.commit({"second": "commit"})
    assert save(repo).head != head
    assert problems(repo) == []


def test_a_store_whose_cached_tree_was_pruned_is_mended(repo):
    """Format 1 gave a ref to the tree with an ignored file, and cached the one without it."""
    repo.write({"src/app.py": "changed"})
    point, before = save(repo), state(repo)
    for oid in (point.tree, repo.project().store.git.text("rev-parse", f"{point.tree}:src")):
        loose(repo, oid).unlink()
    (store(repo) / "sealed").unlink()
    repo.git("checkout", "--", ".")
    mend(repo.project(), thorough=True)
    restore(repo.project(), point.id)
    assert (state(repo), repo.project().faults()) == (before, {})


def test_an_undisturbed_store_is_not_read(repo, saved):
    assert repo.project().store.disturbed() == []
    maintain(repo.project())
    drop(repo.project(), [saved.id])
    save(repo)
    assert repo.project().store.disturbed() == []


def test_git_reads_no_file_of_ours_that_could_be_cut_short(tmp_path):
    repo = Sandbox.create(tmp_path / "plain")
    config = (repo / ".git/config").read_text()
    # As format 1 left it.
    repo.write({".git/sentry/hooks.config": '[alias]\n\tsentry = "!false"\n'})
    repo.git("config", "include.path", "sentry/hooks.config")
    repo.sentry("init")
    repo.write({".git/sentry/hooks.config": '[alias]\n\tsentry = "!tes'})
    repo.git("status")
    repo.sentry("uninstall")
    assert (repo / ".git/config").read_text() == config


def test_undo_goes_back_to_a_save_point_that_lost_its_staged_state(repo, saved):
    repo.commit({"docs/thesis.md": "short"})
    save(repo)
    harm(loose(repo, repo.project().store.git.text("rev-parse", f"{saved.details}:")), "emptied")
    undo(repo.project())
    assert (repo / "docs/thesis.md").read_bytes() == THESIS
    assert points.details_of(repo.project(), points.find(repo.project(), saved.id))["repos"] == {}
    undo(repo.project())
    assert not (repo / "docs/thesis.md").exists()
