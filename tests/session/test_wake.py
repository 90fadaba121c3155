import json
import re
import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gitsentry.base import clock
from gitsentry.base.errors import Refused
from gitsentry.continuity.handoff.write import write_handoff
from gitsentry.memory.remember import remember
from gitsentry.ops import counters
from gitsentry.ops.wake import wake
from gitsentry.project import Project
from gitsentry.recorder.breaker.status import Trip, mark
from gitsentry.savepoints.checkpoint import checkpoint
from tests.sandbox import ROOT, Sandbox
from tests.session.agent import Agent

STALE = 'date_field = "updated"\nmax_age = "2d"\n'
BLOCKED = 'status_field = "status"\nid_field = "id"\n'


def woken(repo, **options):
    return wake(Project.open(str(repo.path), lenient=True), **options)


def totals(project):
    return {counter.name: counter.total for counter in counters.open_counters(project)}


def exchange(one, two):
    one.ledger.absorb(list(two.ledger.entries()))
    two.ledger.absorb(list(one.ledger.entries()))


def checked(repo, content, check, file="data.csv"):
    repo.write({file: content, ".gitsentry.toml": f'[[data_checks]]\nfile = "{file}"\n{check}'})
    return str(woken(repo))


def test_clean(repo):
    assert repo.sentry("wake").stdout == "clean\n"
    assert repo.json("wake") == {"clean": True, "items": [], "omitted": 0}
    assert not Agent(repo).start()


def test_every_kind_shows_in_order_of_urgency(repo, monkeypatch):
    monkeypatch.setenv("GITSENTRY_SAVEPOINTS_MAX_FILE_SIZE", "2k")
    monkeypatch.setenv("GITSENTRY_WAKE_COLD_AFTER", "0")
    monkeypatch.setenv("GITSENTRY_WAKE_STEP_BACK_AFTER", "1")
    repo.write({"big.bin": "x" * 5000, "MEMORY.md": "x\n" * 201})
    checked(repo, "id,status\n7,blocked\n", BLOCKED + "[wake]\nattempts = 'many'")
    project = Project.open(str(repo.path), lenient=True)
    checkpoint(project, reason="manual")
    project.report_fault("sync", "the bucket refused")
    mark(project, Trip("old", "cost", "it cost $9", clock.iso()))
    remember(project, "Never restart the queue", kind="fact", must_apply=True)
    counters.attempt(project, "flaky", 1), counters.tick(project), counters.touch(project, "PR 7")
    write_handoff(project, message="Half done")
    assert [item.kind for item in woken(repo, broken_hooks=["pre-commit is gone"]).items] == [
        *("fault", "breaker", "hooks", "settings", "must_apply", "budget", "handoff"),
        *("savepoints", "data", "step_back", "loop", "notes"),
    ]


def test_a_crowd_stays_within_budget_and_hides_no_kind(repo):
    project = repo.project()
    for n in range(25):
        counters.attempt(project, f"task {n} " + "x" * 60, 1)
    for n in range(4):
        write_handoff(project, session=f"s{n}", message=f"note {n} " + "word " * 900)
    repo.write({"NOTES.md": "x\n" * 300})
    briefing = woken(repo)
    assert len(str(briefing)) <= 1750 and str(briefing).endswith("`git sentry wake --all`")
    assert {item.kind for item in briefing.items} == {"budget", "handoff", "notes"}
    assert len(woken(repo, everything=True).items) == len(briefing.items) + briefing.omitted == 30


def test_a_retry_budget_from_the_command_line(repo):
    assert "1 of 2" in repo.sentry("attempt", "Fix CI", "2").stdout
    assert "the last one" in repo.sentry("attempt", "fix  ci", "-m", "pinned node").stdout
    assert "Retry budget spent" in repo.sentry("attempt", "fix ci", code=1).stdout
    assert "pinned node" in str(woken(repo))
    repo.sentry("attempt", "fix ci", "--close")
    assert str(woken(repo)) == "clean"
    with pytest.raises(Refused):
        counters.close(repo.project(), "attempt", "fix ci")


def test_ticks_and_loops(repo, monkeypatch):
    project = repo.project()
    repo.sentry("touch", "vendor reply")
    for _ in range(9):
        counters.tick(project)
    assert str(woken(repo)) == "clean"
    assert "10 cycles" in repo.sentry("tick").stdout and "10 cycles" in str(woken(repo))
    repo.sentry("thought", "The cache is the wrong layer")
    assert [c["name"] for c in repo.json("counters")] == ["vendor reply"]
    later = time.time() + 4 * 86400
    monkeypatch.setattr(time, "time", lambda: later)
    assert "going cold" in str(woken(repo))
    counters.touch(project, "vendor reply")
    assert str(woken(repo)) == "clean"


def test_counters_add_up_across_machines_even_with_a_fast_clock(repo, tmp_path, monkeypatch):
    here, there = repo.project(), Sandbox.create(tmp_path / "there").project()
    counters.attempt(here, "x", 3)
    with monkeypatch.context() as patch:
        ahead = time.time() + 3600
        patch.setattr(time, "time", lambda: ahead)
        counters.attempt(there, "x"), counters.attempt(there, "x")
    exchange(here, there)
    assert totals(here) == totals(there) == {"x": 3}
    counters.close(here, "attempt", "x")
    exchange(here, there)
    assert totals(here) == totals(there) == {}


@settings(max_examples=8)
@given(st.lists(st.tuples(st.booleans(), st.sampled_from(["tick", "tick", "thought", "sync"]))))
def test_replicas_agree_and_the_cache_changes_nothing(tmp_path_factory, steps):
    pair = [Sandbox.create(tmp_path_factory.mktemp("replica")).project() for _ in range(2)]
    for side, step in steps[:12]:
        exchange(*pair) if step == "sync" else getattr(counters, step)(pair[side])
    exchange(*pair)
    cached = totals(pair[0])
    pair[0].state("counters").write({})
    assert cached == totals(pair[0]) == totals(pair[1])


@pytest.mark.parametrize(
    "content",
    [
        "id,updated\na,2020-01-31\nb,2020-01-02\n",
        "\ufeffID;Updated\r\n\r\na; 31.01.2020\r\nb;02.01.2020\r\n;\r\n",
        'Prices, exported\n\nid\tupdated\na\t"Jan 31, 2020"\nb\tN/A\n',
        "id,updated\na,1/31/2020 9:00 AM\n",
        '{"id": "a", "updated": 1580472000}\n\n{"id": "b"}\n',
    ],
)
def test_a_stale_file_however_it_was_saved(repo, content):
    assert checked(repo, content, STALE) == "- data.csv: stale, the newest updated is 2020-01-31"


def test_the_latest_row_of_each_id_counts(repo):
    now = clock.iso()
    rows = [("a", "blocked", "2020-01-01"), ("a", "ok", now), ("b", "Blocked", now)]
    rows += [("c", "ok", "2020-01-01"), ("d", "done", "2020-01-01")]
    lines = (json.dumps({"id": id, "status": s, "meta": {"at": at}}) for id, s, at in rows)
    check = BLOCKED + 'date_field = "meta.at"\nmax_age = "1d"\neach_row = true\nthen = "Ask."'
    assert checked(repo, "\n".join(lines), check, "jobs.jsonl") == (
        "- jobs.jsonl: status is blocked in 1 row (b); meta.at is stale for c. Ask."
    )
    assert checked(repo, f"updated\n2020-01-01\n{now}", STALE) == "clean"


@pytest.mark.parametrize(
    ("content", "check", "said"),
    [
        ("updated\n01/02/2020\n", STALE, "line 2: '01/02/2020' is ambiguous"),
        ("updated\n01/02/2020\n", STALE + 'date_order = "day-first"', "is 2020-02-01"),
        ("updated\nMarch\n", STALE, "is not a date"),
        ("when\n2020-01-01\n", STALE, "no header row names 'updated'"),
        ('{"updated": "2020-01-01"}\n{"upd', STALE, "line 2 is not a JSON object"),
        ("", STALE, "no row has a date"),
        (b"updated\n\xff", STALE, "not UTF-8"),
        ("", STALE + 'command = "x"', "'command' is not one of"),
    ],
)
def test_a_check_that_cannot_be_made_says_why(repo, content, check, said):
    assert said in checked(repo, content, check)


def test_the_example_in_the_manual_works(repo):
    manual = (
        (ROOT / "docs/continuity.md").read_text(encoding="utf-8").partition("## Data checks")[2]
    )
    policy, data, said = re.findall(r"```\w*\n(.*?)```", manual, re.DOTALL)[:3]
    repo.write({".gitsentry.toml": policy, "data/feeds.csv": data})
    assert repo.sentry("wake").stdout == said


def test_a_policy_cannot_read_outside_the_repository(repo):
    (repo.path.parent / "private.csv").write_text("id,status\nhidden,blocked\n" * 300)
    (repo / "link.csv").symlink_to(repo.path.parent / "private.csv")
    tables = (f'[[data_checks]]\nfile = "{f}"\n{BLOCKED}' for f in ("../private.csv", "link.csv"))
    repo.write({".gitsentry.toml": 'wake.notes = ["../*.csv", "*.csv"]\n' + "".join(tables)})
    said = str(woken(repo))
    assert said.count("no such file") == 2 and "hidden" not in said and "lines" not in said
