"""Forgetting, erasing, tidying, summarising and promoting."""

import pytest

from gitsentry.base.errors import Refused
from gitsentry.brain.record import Record
from gitsentry.continuity.fixes import fixes_in
from gitsentry.memory.facts import must_apply
from gitsentry.memory.forget import forget
from gitsentry.memory.recall import recall
from gitsentry.memory.remember import remember
from gitsentry.memory.tidy import tidy
from gitsentry.ops import proposals
from gitsentry.ops.erasure import erase
from gitsentry.recorder.model import Call
from gitsentry.routing.before_edit import warning_for
from gitsentry.routing.route import route


def found(project, query, **options):
    return {hit.id for hit in recall(project, query, **options)}


def test_forget_hides_and_keeps_the_text(repo):
    project = repo.project()
    record = remember(project, "Always use tabs", must_apply=True)
    repo.sentry("forget", record.id[:6])
    assert not found(project, "tabs")
    assert not must_apply(project)
    assert repo.json("show", record.id)["standing"] == "forgotten"
    with pytest.raises(Refused):
        forget(project, project.ledger.append(Record("block", "Refused a push")).id)


def test_erase_leaves_no_copy(repo):
    project = repo.project()
    text = "The customer Zanzibar Quokka complained"
    record = remember(project, text, kind="incident", files=["src/quokka.py"])
    project.ledger.fold()
    assert text in route(project, "Zanzibar Quokka complained").text
    assert text in warning_for(project, "s1", "", [str(repo / "src/quokka.py")])
    assert repo.json("erase", record.id) == {
        "ids": [record.id],
        "quoted_by": [],
        "published": [],
        "team_fault": "",
    }
    files = [path for path in (repo / ".git/sentry").rglob("*") if path.is_file()]
    assert [path.name for path in files if b"quokka" in path.read_bytes().lower()] == []
    assert b"Quokka" not in project.store.git.run("cat-file", "--batch-all-objects", "--batch")
    assert repo.json("verify")["ok"]


def test_erase_names_the_copies_it_cannot_remove(repo):
    project = repo.project()
    old = remember(project, "The office is in Leeds")
    record = remember(project, "The office is above the bakery", supersedes=[old.id])
    handoff = project.ledger.append(Record("handoff", f"Decided:\n- {record.text}"))
    repo.sentry("brain", "publish", "--yes")
    assert erase(project, record.id)[1:] == ([handoff.id], ["sentry/brain"], "")
    assert old.id not in found(project, "office Leeds")
    assert "published" in repo.sentry("erase", record.id).stdout


def test_gc_dedupes_and_retires(repo):
    repo.git("checkout", "-qb", "side")
    repo.commit({"side.py": "x = 1\n"})
    repo.git("checkout", "-q", "main")
    project = repo.project()
    first, copy = (remember(project, text) for text in ("Cats sleep.", "cats  sleep"))
    binding = remember(project, "Cats sleep.", must_apply=True)

    def old(file, **fields):
        time = "2020-01-01T00:00:00.000Z"
        return project.ledger.append(Record("note", "Cats", time=time, files=(file,), **fields)).id

    gone, kept = old("gone.py"), {old("side.py"), old("README.md"), old("x", severity="high")}
    assert tidy(project, dry_run=True) == ([copy.id], [gone])
    assert repo.json("gc") == {"duplicates": [copy.id], "retired": [gone]}
    assert found(project, "cats") == {first.id, binding.id, *kept}
    assert gone in found(project, "cats", as_of="2021-01-01")
    assert tidy(project) == ([], [])


def test_digest(repo):
    project = repo.project()
    remember(project, "Checkout timed out", kind="incident", files=["src/app.py"])
    remember(project, "Use queues", kind="decision")
    project.ledger.append(Record("decision", "Ancient", time="2020-01-01T00:00:00.000Z"))
    text = repo.sentry("digest", "--weekly").stdout
    assert "Use queues" in text
    assert "Trouble spots: src/app.py (1)" in text
    assert "Ancient" not in text
    assert repo.json("digest", "--until", "2020-01-02")["counts"] == {"decision": 1}


def test_recurring_violations_become_a_rule(repo):
    project = repo.project()
    for n in range(3):
        assert proposals.proposals(project) == []
        remember(project, f"Edited the generated client by hand in PR {n}", kind="violation")
    for _ in range(3):
        remember(project, "Skipped the tests", kind="violation")
    skipped, edited = repo.json("promote", "list")
    repo.sentry("promote", "reject", skipped["id"])
    repo.sentry("promote", "approve", edited["id"], "-m", "Never edit the generated client")
    assert [fact.text for fact in must_apply(project)] == ["Never edit the generated client"]
    remember(project, "Skipped the tests", kind="violation")
    assert proposals.proposals(project) == []


@pytest.mark.parametrize(
    ("commands", "steps"),
    [
        (["!pytest", "ls", "pip install -e .", "pytest"], ("pip install -e .", "pytest")),
        (["!python run.py", "python3 run.py"], ("python3 run.py",)),
        (["!npm install", "npm install --legacy-peer-deps"], ("npm install --legacy-peer-deps",)),
        (["!pytest", "pip install pytest", "pytest"], ("pip install pytest", "pytest")),
        (["!pytest", "EDIT", "pytest"], None),
        (["!pytest", "pytest"], None),
        (["!pytest", "pytest | tail"], None),
        (["!grep x a", "grep -i x a"], None),
    ],
)
def test_fixes(commands, steps):
    calls = [
        Call("", "", "", "write" if c == "EDIT" else "shell", "", c[0] == "!", command=c.strip("!"))
        for c in commands
    ]
    assert [fix.steps for fix in fixes_in(calls)] == ([steps] if steps else [])


def test_a_fixed_command_becomes_a_skill_draft(repo):
    def call(event, id, command, **fields):
        repo.hook(
            event, tool_name="Bash", tool_use_id=id, tool_input={"command": command}, **fields
        )

    call("PostToolUseFailure", "1", "make docs", error="Exit code 2\nsphinx: not found")
    call("PostToolUse", "2", "pip install sphinx", tool_response={"stdout": ""})
    call("PostToolUse", "3", "make docs", tool_response={"stdout": ""})
    repo.hook("Stop")
    project = repo.project()
    (proposal,) = proposals.proposals(project)
    draft = proposals.approve(project, proposal.id).path
    assert "pip install sphinx\nmake docs" in repo.read(draft)
    assert route(project, "make docs fails, sphinx not found").items[0].type == "skill"
    assert proposals.proposals(project) == []
