import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gitsentry.base.errors import SentryError
from gitsentry.brain.record import Record
from gitsentry.memory.exchange import export_records, import_file, import_git_log
from gitsentry.memory.forget import forget
from gitsentry.memory.incidents import on_files
from gitsentry.memory.recall import recall
from gitsentry.memory.remember import remember
from gitsentry.ops.erasure import erase
from tests.sandbox import Sandbox


def load(repo, content, name="in.jsonl"):
    if isinstance(content, list):
        content = "".join(json.dumps(line) + "\n" for line in content)
    repo.write({name: content})
    return import_file(repo.project(), str(repo / name))


def stored(repo):
    return list(export_records(repo.project()))


def test_fields_are_kept(repo):
    line = {"id": "D1:1", "text": "hello", "kind": "decision", "session": "s", "author": "Ann"}
    line |= {"files": ["a.py"], "tags": ["x"], "time": "2023-05-08T13:56:00.000Z"}
    repo.sentry("import", "-", input=json.dumps(line | {"ticket": 7}))
    assert json.loads(repo.sentry("export").stdout) == line | {"data": {"ticket": 7}}


def test_a_brain_round_trips(repo, tmp_path):
    project = repo.project()
    old = remember(project, "Deploys are on Monday", files=["src/app.py"], confidence=0)
    new = remember(project, "Deploys are on Friday", supersedes=[old.id], must_apply=True)
    forget(project, remember(project, "Deploys are fun").id)
    erase(project, remember(project, "Deploys are a private matter").id)
    project.ledger.append(Record("savepoint", "", data={"n": [1, {"a": None}]}))
    repo.sentry("export", "-o", "all.jsonl")
    other = Sandbox.create(tmp_path / "other")
    assert other.json("import", repo / "all.jsonl")["imported"] == 5
    assert stored(other) == stored(repo)
    assert [hit.id for hit in recall(other.project(), "deploys")] == [new.id]
    assert other.json("import", repo / "all.jsonl")["imported"] == 0


names = st.lists(st.text(min_size=1, max_size=8), max_size=2)
lines = st.fixed_dictionaries(
    {"text": st.text(min_size=1, max_size=30).filter(str.strip)},
    optional={"files": names, "tags": names, "time": st.dates().map(str), "author": st.text()},
)


@settings(max_examples=15)
@given(st.lists(lines, max_size=5))
def test_nothing_is_lost_or_doubled(tmp_path_factory, records):
    one, two = (Sandbox.create(tmp_path_factory.mktemp("repo")) for _ in range(2))
    load(one, records)
    assert {r["text"] for r in stored(one)} == {r["text"] for r in records}
    assert load(one, records).imported == load(one, stored(one)).imported == 0
    load(two, stored(one))
    assert sorted(map(json.dumps, stored(two))) == sorted(map(json.dumps, stored(one)))


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"text": "cut', "not valid JSON"),
        ('{"title": "no text"}', 'no "text"'),
        ('"a string"', "JSON object"),
        ('{"text": "x", "time": "03/04/2026"}', "two ways"),
        ('{"text": "x", "files": {"a": 1}}', "list of text"),
        ('{"text": "x", "n": NaN}', "NaN"),
        ('{"text": "x", "n": ' + "[" * 40 + "1" + "]" * 40 + "}", "nested"),
        ('{"text": "x", "n": ' + "[" * 100_000, "nested"),
        ('{"text": "' + "x " * 600_000 + '"}', "1 MB"),
        ('{"text": "other", "id": "first"}', "another text"),
    ],
    ids=range(10),
)
def test_one_bad_line_imports_nothing(repo, line, cause):
    with pytest.raises(SentryError, match=f"line 3: .*{cause}.*Nothing was imported"):
        load(repo, '{"id": "first", "text": "fine"}\n\n' + line)
    assert stored(repo) == []


def test_files_as_people_save_them(repo):
    assert load(repo, '\ufeff{"Text": "é\u2028a", "id": 1}\r\n\r\n {"text": "b"} ').imported == 2
    array = json.dumps([{"text": "é\u2028a", "id": "1"}, {"text": "b", "tags": None}], indent=2)
    assert load(repo, array, "in.json").skipped == 2
    with pytest.raises(SentryError, match="not UTF-8"):
        load(repo, '{"text": "é"}'.encode("utf-16"))


def test_erased_records_stay_erased(repo):
    records = [{"id": "known", "text": "one"}, {"text": "two"}]
    load(repo, records)
    erase(repo.project(), [record["id"] for record in stored(repo)])
    assert load(repo, records).erased == 2
    assert stored(repo) == []


def test_a_file_cannot_erase_or_hide(repo):
    kept = remember(repo.project(), "Refunds must be idempotent")
    orders = [
        {"text": "x", "kind": kind, "data": {"ids": [kept.id]}}
        for kind in ("erasure", " Erasure ", "retraction", "erased")
    ]
    orders.append({"text": "x", "kind": "retirement", "data": {"supersedes": [kept.id]}})
    assert load(repo, orders).imported == 0
    repo.project().ledger.fold()
    assert [hit.id for hit in recall(repo.project(), "refunds")] == [kept.id]


def test_agentsentry_export(repo):
    def event(day, **fields):
        common = {"id": f"e{day}", "timestamp": f"2026-01-0{day}T10:00:00.000Z", "hash": "0" * 64}
        return common | {"session_id": "s", "agent_id": "a", "severity": "high", **fields}

    events = [
        event(2, event_type="incident", title="Down", detail="For an hour", affected_files=["a"]),
        event(1, event_type="audit_finding", title="Odd", detail="", metadata={"n": 1}),
    ]
    assert load(repo, json.dumps(events), "events.json").imported == 2
    first, second = stored(repo)
    assert (first["text"], first["kind"], first["data"]["metadata"]) == ("Odd", "note", {"n": 1})
    assert (second["text"], second["files"], second["author"]) == ("Down\nFor an hour", ["a"], "a")
    assert load(repo, events).skipped == 2


NOTES = """---
tags: [team]
---
# Decisions

- Keep `src/app.py` small
  - and flat
- Use JWT

Incidents
---------
### 2026-02-03 Checkout

It timed out. To see it:

```sh
# not a heading

- not an item
```
"""


def test_markdown_notes(repo):
    assert load(repo, NOTES, "notes.md").imported == 3
    outage, small, jwt = stored(repo)
    assert (small["kind"], small["files"]) == ("decision", ["src/app.py"])
    assert small["text"].endswith("and flat")
    assert jwt["tags"] == ["team", "auth"]
    assert (outage["kind"], outage["time"][:10]) == ("incident", "2026-02-03")
    assert outage["text"].endswith("- not an item\n```")
    assert load(repo, "\ufeff" + NOTES.replace("\n", "\r\n"), "NOTES.MD").skipped == 3


def test_git_log(repo):
    repo.commit({"pay é.py": "retry = True\n"}, "Retry refunds\n\nWhy.\n\nSigned-off-by: T <t@t>")
    repo.git("revert", "--no-edit", "HEAD")
    repo.git("commit", "--allow-empty", "--allow-empty-message", "-m", "")
    project = repo.project()
    assert import_git_log(project, limit=2).imported == 2
    assert import_git_log(project)[:2] == (2, 2)
    added = next(r for r in stored(repo) if r["text"] == "Retry refunds\n\nWhy.")
    assert (added["files"], added["author"]) == (["pay é.py"], "Test")
    assert on_files(project, ["pay é.py"]) == []
    repo.commit({"pay é.py": "retry = 0\n"}, "Revert the retries\n\nThey caused double charges.")
    import_git_log(project)
    assert on_files(project, ["pay é.py"])[0].text.startswith("Revert")


def test_git_log_of_an_empty_repository(empty):
    assert empty.json("import", "--git-log")["imported"] == 0


def test_pasted_notes_and_quoted_numbers(repo):
    notes = "#\xa0Decisions\n-\xa0Use the queue\n-\xa0Retry once\n"
    assert repo.json("import", "-", "--format", "markdown", input=notes)["imported"] == 2
    assert repo.json("recall", "queue")[0]["kind"] == "decision"
    repo.sentry("import", "-", input='{"text": "Sure", "confidence": "0.8", "tags": [" ops "]}')
    assert repo.json("recall", "sure", "--tag", "ops")[0]["data"]["confidence"] == 0.8
