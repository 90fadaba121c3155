"""Search as people reach it: the command and `Brain`."""

import json
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import apsw
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gitsentry import Brain
from gitsentry.base.errors import SentryError

RECORDS = [
    {"id": "charge", "text": "Customers were billed twice after a retry", "kind": "incident"}
    | {"severity": "high", "files": ["pay/refund.py"], "time": "2025-03-10", "session": "s1"},
    {"id": "queue", "text": "Each retry goes through the queue", "kind": "decision"}
    | {"tags": ["Jobs"], "time": "2025-06-01", "author": "agent-b"},
    {"id": "force", "text": "git push --force overwrote the release branch", "time": "2025-07-01"},
    {"id": "logo", "text": "The logo is drawn in two colours", "time": "2025-08-01"},
]
BY_MEANING = "duplicate payment"  # shares no word with `charge`


@pytest.fixture
def filled(repo):
    repo.sentry("import", "-", input="\n".join(map(json.dumps, RECORDS)))
    return repo


def ids(repo, *args, **options):
    return [hit["id"] for hit in repo.json("recall", *args, **options)]


def index_file(repo):
    return Path(repo.project().home, "index.db")


def test_an_import_is_searched_by_meaning_at_once(filled, model):
    with Brain.open(filled.path) as brain:
        hits, notes = brain.search(BY_MEANING)
    assert (hits[0].id, notes) == ("charge", [])
    assert all(hit.similarity is not None for hit in hits)


def test_a_search_waits_for_the_background_run_that_an_import_starts(repo, model):
    more = [{"text": f"Shelf {n} of the library holds atlases"} for n in range(300)]
    lines = "\n".join(map(json.dumps, RECORDS + more))
    repo.sentry("import", "-", input=lines)
    with subprocess.Popen(["git", "sentry", "maintain"], cwd=repo.path), Brain.open(repo.path) as b:
        hits, notes = b.search(BY_MEANING)
    assert (hits[0].id, notes) == ("charge", [])


def test_a_backlog_past_the_limit_is_found_by_keyword_and_said(filled, model):
    filled.sentry("remember", "The office is closed on Mondays")
    done = filled.sentry("recall", "logo", env={"GITSENTRY_RECALL_EMBED_LIMIT": "2"})
    assert "logo" in done.stdout
    assert "5 records can be found only by keyword" in done.stderr
    assert filled.json("reindex", "--update")["embedded"] == 5
    assert ids(filled, BY_MEANING)[0] == "charge"


def test_the_report(filled, model):
    found = filled.json("recall", "billed", "twice", "-n", "2")
    assert len(found) == 2
    assert found[0].keys() >= {"id", "text", "kind", "time", "score"}
    assert found[0]["score"] > found[1]["score"]
    shown = filled.sentry("recall", "billed", "-n", "1").stdout
    assert "incident high 2025-03-10" in shown
    assert "pay/refund.py" in shown


def test_filters(filled):
    for options, expected in {
        "--kind Decision": ["queue"],
        "--severity medium+": ["charge"],
        "--severity low": [],
        "--file pay": ["charge"],
        "--tag jobs": ["queue"],
        "--session s1": ["charge"],
        "--author AGENT-B": ["queue"],
        "--since 2025-04-01": ["queue"],
        "--until 2025-03-10": ["charge"],
        "--as-of 2025-05-31": ["charge"],
    }.items():
        assert ids(filled, "retry", *options.split()) == expected, options


def test_a_file_is_named_from_the_current_folder(filled):
    assert ids(filled, "retry", "--file", "../pay/refund.py", cwd="src") == ["charge"]


def test_a_kind_that_nothing_has_is_pointed_out(filled):
    assert "decision, incident, note" in filled.sentry("recall", "x", "--kind", "incidnt").stderr


def test_bad_options_name_their_cause(filled):
    for args, cause in {
        ("x", "--since", "01/02/2025"): "two ways",
        ("x", "--severity", "huge"): "not a severity",
        ("x", "-n", "5000"): "1,000",
        ("x", "--kidn", "fact"): "no option --kidn",
        ("x", "--file", "/elsewhere"): "inside this repository",
        (" ",): "empty",
    }.items():
        assert cause in filled.sentry("recall", *args, code=2).stderr


def test_a_query_may_look_like_an_option(filled):
    assert ids(filled, "--force") == ["force"]


def test_any_text_is_a_query(filled, model):
    brain = Brain.open(filled.path)
    syntax = st.sampled_from(
        ['"', "*", "NEAR(", " OR ", "a:b", "\0", "\udcff", "31 feb", "9999 ", "999 years ago", "²"]
    )

    @settings(max_examples=150)
    @given(st.lists(st.text(max_size=8) | syntax, max_size=6).map("".join))
    def check(noise):
        assert "logo" in [hit.id for hit in brain.recall(f"logo {noise}")]
        assert len(brain.recall(noise, limit=2)) <= 2

    check()


def test_with_no_model_keywords_work_and_it_says_so(filled):
    done = filled.sentry("recall", "billing", "--json")
    assert [hit["id"] for hit in json.loads(done.stdout)] == ["charge"]
    assert "keyword only" in done.stderr
    assert "git sentry model pull" in done.stderr


def test_searching_creates_nothing(repo):
    assert ids(repo, "anything") == []
    assert not repo.project().store.exists


DAMAGE = {
    "deleted": lambda content: None,
    "emptied": lambda content: b"",
    "overwritten": lambda content: b"not a database" * 500,
    "cut short": lambda content: content[: len(content) // 2],
    "bad pages": lambda content: content[:8192].ljust(len(content), b"\xa5"),
}


@pytest.mark.parametrize("damage", DAMAGE)
@pytest.mark.parametrize("name", ["index.db", "catalog.db"])
def test_a_damaged_cache_rebuilds_itself(filled, model, name, damage):
    with Brain.open(filled.path) as brain:
        before = brain.recall(BY_MEANING)
    file = index_file(filled).with_name(name)
    db = apsw.Connection(str(file))
    db.wal_checkpoint(mode=apsw.SQLITE_CHECKPOINT_TRUNCATE)
    db.close()
    content = DAMAGE[damage](file.read_bytes())
    file.unlink() if content is None else file.write_bytes(content)
    with Brain.open(filled.path) as brain:
        assert brain.recall(BY_MEANING) == before


def test_an_old_copy_of_the_index_catches_up(filled):
    filled.sentry("reindex")
    saved = {file: file.read_bytes() for file in index_file(filled).parent.glob("index.db*")}
    filled.sentry("erase", "queue")
    new = filled.json("remember", "A retry waits a second")["id"]
    assert set(ids(filled, "retry")) == {"charge", new}
    for file, content in saved.items():
        file.write_bytes(content)
    assert set(ids(filled, "retry")) == {"charge", new}


def test_an_open_brain_follows_other_processes(filled):
    with Brain.open(filled.path) as brain:
        assert brain.recall("zeppelin") == []
        new = filled.json("remember", "The zeppelin is moored")["id"]
        assert [hit.id for hit in brain.recall("zeppelin")] == [new]
        filled.sentry("reindex")
        filled.sentry("forget", new)
        assert brain.recall("zeppelin") == []
        with pytest.raises(SentryError, match="not a severity"):
            brain.recall("zeppelin", severity="huge")


def test_threads_share_a_brain(repo, model):
    def write_and_find(n):
        record = brain.remember(f"Ticket{n:02} is closed")
        return brain.recall(f"ticket{n:02}")[0].id == record.id

    with Brain.open(repo.path) as brain, ThreadPoolExecutor(4) as pool:
        assert all(pool.map(write_and_find, range(16)))


def test_the_user_wide_brain_is_searched_too(filled):
    filled.sentry("remember", "--global", "I prefer a retry with jitter")
    assert {hit["source"] for hit in filled.json("recall", "retry")} == {"project", "global"}
    assert len(ids(filled, "retry", "--global")) == 1


def test_routine_records_appear_only_when_asked_for(filled):
    filled.sentry("import", "-", input='{"id": "b", "kind": "block", "text": "Blocked the logo"}')
    assert ids(filled, "logo") == ["logo"]
    assert ids(filled, "logo", "--kind", "block") == ["b"]
