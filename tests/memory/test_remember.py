import time

import pytest

from gitsentry.base.dates import boundary, stored_time
from gitsentry.base.errors import SentryError
from gitsentry.base.patterns import covers
from gitsentry.memory.classify import cause_of, entities_of, tags_of
from gitsentry.memory.facts import must_apply, standings
from gitsentry.memory.incidents import on_files
from gitsentry.memory.recall import recall
from gitsentry.memory.remember import remember
from gitsentry.memory.topics import CAUSES, TAGS
from gitsentry.ops.show import show, walk
from gitsentry.project import Project

CODE = "".join(f"def step_{n}(order):\n    return charge(order, {n})\n" for n in range(30))


def ids(records):
    return [record.id for record in records]


def test_every_topic_matches_its_example():
    assert [t.name for t in TAGS if t.name not in tags_of(t.example)] == []
    assert [cause_of(t.example) for t in CAUSES] == [t.name for t in CAUSES]
    assert tags_of("Fix a typo in the author list") == []
    found = entities_of("PAY-12: `retry` in RefundWorker skips max_tries (UTF-8)")
    assert found == ["PAY-12", "retry", "RefundWorker", "max_tries"]


def test_a_record_is_classified_and_linked_on_arrival(repo):
    project = repo.project()
    first = remember(project, "Refunds go through RefundWorker", kind="decision")
    remember(project, "The logo is blue")
    new = repo.json(
        *("remember", "RefundWorker charged a card twice", "-k", "Incident", "-s", "HIGH"),
        *("-f", "app.py", "-t", "urgent, q3"),
        cwd="src",
    )
    assert (new["files"], new["severity"]) == (["src/app.py"], "high")
    assert new["tags"] == ["urgent", "q3", "payments"]
    assert new["commit"] == repo.git("rev-parse", "HEAD")
    assert (new["data"]["cause"], new["data"]["related"]) == ("missing idempotency", [first.id])


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"kind": "erasure"}, "not a kind"),
        ({"severity": "huge"}, "not a severity"),
        ({"confidence": float("nan")}, "confidence"),
        ({"files": ["../outside.py"]}, "inside this repository"),
        ({"supersedes": ["nothing"]}, "no record"),
        ({"valid_until": "01/02/2030"}, "two ways"),
        ({"valid_from": "2030-02-01", "valid_until": "2030-01-01"}, "before it starts"),
    ],
)
def test_bad_input_stores_nothing(repo, options, cause):
    with pytest.raises(SentryError, match=cause):
        remember(repo.project(), "text", **options)
    assert list(repo.project().catalog.all()) == []


@pytest.mark.parametrize(
    "spelling",
    [
        *("2026-03-31T14:00:00Z", "2026-03-31 16:00+02:00", "31.03.2026 14:00", 1774965600),
        *("3/31/2026 2:00 PM", "March 31, 2026 14:00 UTC", "2026/03/31 14:00", 1774965600000),
    ],
)
def test_date_spellings(spelling):
    assert stored_time(spelling) == "2026-03-31T14:00:00.000Z"


def test_the_last_day_of_a_period_is_included():
    assert boundary("2026-03-31", end=True) == "2026-03-31T23:59:59.999Z"
    assert boundary("2026-03-31T00:00", end=True) == "2026-03-31T00:00:00.000Z"


def test_a_fact_is_replaced_and_the_past_still_answers(repo):
    project = repo.project()
    options = {"kind": "fact", "key": "db", "must_apply": True}
    old = remember(project, "The database is MySQL", valid_from="2024-01-01", **options)
    new = remember(project, "The database is Postgres", valid_from="2025-01-01", **options)
    later = remember(project, "The database is Spanner", valid_from="300d", **options)
    assert ids(must_apply(project)) == [new.id]
    assert ids(recall(project, "database", as_of="2024-06-01")) == [old.id]
    history = [(v.record.id, v.standing) for v in show(project, new.id).history]
    assert history == [(old.id, "superseded"), (new.id, "current"), (later.id, "not yet valid")]
    assert "superseded by -> " + new.id in repo.sentry("show", old.id[:6]).stdout


def test_conditions_window_and_scope(repo):
    project = repo.project()

    def fact(brain=project, **options):
        return remember(brain, "Do not do it", must_apply=True, **options)

    expired = fact(valid_until="2020-01-01")
    everywhere = fact(Project.user_wide(), severity="critical")
    paths, both = fact(when_paths=["pay/**"]), fact(when_tags=["auth"], when_phases=["Release"])
    assert standings(project, [expired]) == {expired.id: "expired"}
    assert everywhere.data["negative"]
    assert ids(must_apply(project, ["src/app.py"], tags=["auth"])) == [everywhere.id]
    assert ids(must_apply(project, ["pay/a/b.py"])) == [everywhere.id, paths.id]
    repo.git("config", "sentry.memory.phase", "release")
    assert ids(must_apply(repo.project(), tags=["AUTH"])) == [everywhere.id, both.id]


@pytest.mark.parametrize(
    ("glob", "path", "expected"),
    [
        ("*.py", "a/b.py", True),
        ("src/**/*.{ts,tsx}", "src/a.tsx", True),
        ("pay/", "pay/a.py", True),
        ("pay", "payroll/a.py", False),
        ("app/[id]/page.tsx", "app/[id]/page.tsx", True),
        ("src/*.py", "lib/src/a.py", False),
    ],
)
def test_globs(glob, path, expected):
    assert covers(glob, path) == expected


def test_a_memory_follows_its_file(repo):
    repo.commit({"pay/a.py": CODE})
    project = repo.project()
    record = remember(project, "Charged twice", kind="incident", files=["pay/a.py"])
    repo.git("mv", "pay/a.py", "pay/b.py")
    assert ids(on_files(project, ["pay/b.py"])) == [record.id]
    repo.commit({})
    repo.git("mv", "pay", "billing")
    repo.commit({})
    (repo / "billing/b.py").rename(repo / "billing/c.py")
    shown = show(project, record.id)
    assert (shown.files[0].now, shown.stale) == ("billing/c.py", "")
    assert ids(on_files(project, ["billing/c.py"])) == [record.id]


def test_a_reused_name_is_another_file(repo):
    repo.commit({"a.py": CODE})
    project = repo.project()
    old = remember(project, "Charged twice", kind="incident", files=["a.py"])
    repo.git("mv", "a.py", "b.py")
    repo.commit({})
    time.sleep(1.1)
    repo.commit({"a.py": "print('a newcomer')\n"})
    new = remember(project, "Printed too much", kind="incident", files=["a.py"])
    assert ids(on_files(project, ["b.py"])) == [old.id]
    assert ids(on_files(project, ["a.py"])) == [new.id]


def test_a_memory_goes_stale(repo):
    repo.commit({"a.py": CODE})
    project = repo.project()
    record = remember(project, "Charging is stepwise", files=["a.py"])
    repo.write({"a.py": CODE.replace("\n", "\r\n").replace("    ", "\t") + "more = True\n" * 99})
    assert show(project, record.id).stale == ""
    repo.write({"a.py": "class Till:\n    pass\n"})
    assert show(project, record.id).stale == "a.py was rewritten"
    (repo / "a.py").unlink()
    assert recall(project, "charging")[0].stale == "a.py is gone"


def test_edges_are_walked(repo):
    from gitsentry.brain.record import Record

    project = repo.project()
    add = project.ledger.append
    add(Record("note", "one", "a", files=("src/app.py",), data={"related": ["r"]}))
    add(Record("note", "two is about TaxTable", "b", files=("src/app.py",)))
    add(Record("note", "three names TaxTable", "c"))
    add(Record("note", "four", "r"))
    steps = [(s.source, s.edge, s.via, s.record.id) for s in walk(project, "a", depth=2)]
    assert steps == [
        ("a", "relates", "", "r"),
        ("a", "file", "src/app.py", "b"),
        ("b", "entity", "TaxTable", "c"),
    ]
