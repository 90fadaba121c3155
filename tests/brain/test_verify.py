import pytest

from gitsentry.brain.branch import segment_path
from gitsentry.brain.entry import Entry
from gitsentry.brain.record import Record
from gitsentry.brain.repair import repair
from gitsentry.brain.verify import verify

TAMPERINGS = {
    "edited": (lambda ls: [*ls[:2], ls[2].replace(b"note 2", b"note 9"), *ls[3:]], "edited", 3),
    "blanked": (
        lambda ls: [*ls[:2], Entry.parse(ls[2]).without_body().line(), *ls[3:]],
        "edited",
        3,
    ),
    "dropped": (lambda ls: ls[:2] + ls[3:], "dropped", 3),
    "first dropped": (lambda ls: ls[1:], "dropped", 1),
    "last dropped": (lambda ls: ls[:-1], "dropped", 5),
    "swapped": (lambda ls: [ls[0], ls[2], ls[1], *ls[3:]], "reordered", 2),
    "garbled": (lambda ls: [*ls[:2], b"\0\0\0\n", *ls[3:]], "dropped", 3),
}


@pytest.fixture(params=["journal", "branch"])
def tamper(request, repo):
    project = repo.project()
    records = project.ledger.extend(Record("note", f"note {n}") for n in range(5))

    def apply(change):
        if request.param == "journal":
            journal = repo / ".git/sentry/journal.jsonl"
            journal.write_bytes(b"".join(change(journal.read_bytes().splitlines(True))))
        else:
            project.ledger.fold()
            branch, path = project.ledger.branch(), segment_path(records[0].replica, 1)
            branch._write({path: b"".join(change(branch.read(path).splitlines(True)))})
            branch.commit("Tamper")
        return records

    return apply


@pytest.mark.parametrize("how", TAMPERINGS)
def test_tampering_is_named_and_mended(repo, tamper, how, request):
    change, problem, position = TAMPERINGS[how]
    records = tamper(change)
    later = repo.project().ledger.append(Record("note", "later"))

    report = repo.json("verify", code=1)
    (found,) = [p for p in report["problems"] if p["problem"] != "unreadable"]
    assert (report["ok"], found["problem"], found["seq"]) == (False, problem, position)
    assert found["id"] == ("" if problem == "dropped" else records[position - 1].id)

    project = repo.project()
    repair(project.ledger)
    project.ledger.append(Record("note", "after the repair"))
    project.ledger.fold()
    assert verify(project.ledger).ok
    # The branch's history still holds what was tampered with; the journal has no history.
    whole = problem == "reordered" or request.node.callspec.params["tamper"] == "branch"
    intact = [r.id for r in records if whole or r.seq != position]
    assert [r.id for r in project.catalog.all() if r.kind == "note"][:-1] == [*intact, later.id]
    assert problem in project.catalog.find(kinds=["repair"])[0].text


def test_a_torn_last_line_was_never_acknowledged(repo):
    ledger = repo.project().ledger
    ledger.append(Record("note", "one"))
    with open(ledger.journal.path, "ab") as journal:
        journal.write(b'{"v":1,"id":"to')
    assert verify(ledger)[:2] == (True, 1)
    ledger.append(Record("note", "two"))
    assert ledger.fold() == 2
    assert repo.json("verify")["records"] == 2


@pytest.mark.parametrize("damage", ["no ref", "bad ref", "bad object"])
def test_a_lost_branch_tip_is_found_again(repo, damage):
    project = repo.project()
    for text in ("one", "two"):
        project.ledger.append(Record("note", text))
        project.ledger.fold()
    store, tip = repo / ".git/sentry/store.git", project.store.brain_tip()
    victim = store / (f"objects/{tip[:2]}/{tip[2:]}" if "object" in damage else "refs/heads/brain")
    victim.unlink()
    if damage != "no ref":
        victim.write_bytes(b"garbage")
    project.ledger.append(Record("note", "three"))

    assert not verify(project.ledger).ok
    repair(project.ledger)
    assert verify(project.ledger).ok
    assert [r.text for r in project.catalog.all() if r.kind == "note"] == ["one", "two", "three"]
