"""What both indexes must do, through `recall`."""

import pytest

from gitsentry.brain.record import Record
from gitsentry.memory.recall import recall

FILLER = [
    "The staging cluster restarts every night",
    "Logs are shipped to the archive after thirty days",
    "The mobile app caches images on disk",
    "Release notes are generated from the changelog",
]


class Memory:
    def __init__(self, project, team):
        self.project = project
        self.team = team

    def add(self, id, text, kind="note", **fields):
        return self.project.ledger.append(Record(kind, text, id, **fields))

    def fill(self, count=None, text="{}", **fields):
        texts = FILLER if count is None else [text.format(n) for n in range(count)]
        self.project.ledger.extend(Record("note", each, **fields) for each in texts)

    def hits(self, query, **options):
        return recall(self.project, query, team=self.team, **options)

    def ids(self, query, **options):
        return [hit.id for hit in self.hits(query, **options)]


@pytest.fixture(params=["local", "team"])
def memory(request, repo):
    if request.param == "team":
        repo.git("config", "sentry.team.url", request.getfixturevalue("team_url"))
        repo.git("config", "sentry.team.publish", "true")
    return Memory(repo.project(), request.param == "team")


def test_an_empty_brain_finds_nothing(memory, model):
    assert memory.ids("anything") == []


def test_authentication_patterns_finds_the_decision_about_jwt(memory, model):
    memory.add("jwt", "Chose JWT with refresh tokens for auth", "decision")
    memory.add("retry", "Use the retry pattern for flaky network calls", "pattern")
    memory.fill()
    assert memory.ids("authentication patterns")[0] == "jwt"


def test_meaning_is_found_without_a_shared_word(memory, model):
    memory.add("refund", "Customers were billed twice for one order")
    memory.fill()
    best = memory.hits("duplicate charge on a credit card")[0]
    assert (best.id, best.matched, best.coverage) == ("refund", (), 0)
    assert best.similarity > 0.3


def test_the_end_of_a_long_record_is_found_by_meaning(memory, model):
    ending = "Customers were billed twice for one order, and had to be refunded. " * 8
    memory.add("long", "The logging module was tidied and its tests pass. " * 60 + ending)
    memory.fill()
    assert memory.ids("duplicate charge on a credit card")[0] == "long"


def test_a_record_comes_back_whole_and_at_once(memory):
    assert memory.ids("refunds") == []
    stored = memory.add("a", "Refund \0 caf\udce9", files=("pay.py",), data={"n": [1]})
    (hit,) = memory.hits("refunds")
    assert hit.record.as_json() == stored.as_json() | ({"teammate": "Test"} if memory.team else {})
    assert hit.similarity is None


CASES = {
    "getUserById": ["getUserById", "get_user_by_id", "user id"],
    "Edit src/billing/invoice_pdf.py with care": ["src/billing/invoice_pdf.py", "InvoicePDF"],
    "支払い処理でタイムアウトが発生した": ["タイムアウト", "支払い"],
    "数据库连接池已耗尽": ["连接池", "池"],
    "결제가 실패했습니다": ["결제"],
    "Платёж не прошёл": ["ПЛАТЕЖ"],
    "भुगतान विफल रहा": ["भुगतान"],
    "Le café est fermé": ["cafe"],
    "The parser is C++": ["c++"],
    "The client is C#": ["C#"],
    "Prefer a ?? b": ["??"],
    "Never pass --force-with-lease": ["--force-with-lease", '"force" AND (lease* OR -x'],
    "Sessions use auth cookies": ["authentication"],
    "The configuration is frozen": ["config", "freeze"],
}


def test_identifiers_scripts_and_punctuation(memory):
    for number, text in enumerate(CASES):
        memory.add(str(number), text)
    for text, queries in CASES.items():
        for query in queries:
            assert [hit.text for hit in memory.hits(query, limit=1)] == [text], query
    for query in ['"', "'; DROP TABLE documents; --", "%s %", "NEAR(", "\\", "\0\udcff", "the"]:
        assert memory.ids(query) == []


@pytest.mark.parametrize("with_model", [False, True])
def test_filters(memory, request, with_model):
    if with_model:
        request.getfixturevalue("model")
    one = {"severity": "high", "files": ("pay/refund.py",), "tags": ("Money",), "session": "s1"}
    two = {"severity": "critical", "files": ("payroll/run.py",), "author": "Ana"}
    memory.add("a", "Timeout one", "incident", time="2025-03-01T10:00:00.000Z", **one)
    memory.add("b", "Timeout two", "decision", time="2025-06-01T10:00:00.000Z", **two)
    memory.add("c", "Timeout three", "pattern", time="2025-09-01T10:00:00.000Z")
    memory.add("d", "Timeout four", "savepoint")
    for options, expected in [
        ({}, "abc"),
        ({"kinds": ["incident", "pattern"]}, "ac"),
        ({"severity": "high"}, "a"),
        ({"severity": "High+"}, "ab"),
        ({"file": "pay"}, "a"),
        ({"file": "./payroll/run.py"}, "b"),
        ({"file": "pay/refund"}, ""),
        ({"tag": "money"}, "a"),
        ({"session": "s1"}, "a"),
        ({"author": "ana"}, "b"),
        ({"since": "2025-06-01"}, "bc"),
        ({"until": "2025-06-01"}, "ab"),
        ({"since": "2025-04-01", "kinds": ["incident"]}, ""),
    ]:
        assert "".join(sorted(memory.ids("timeout", **options))) == expected, options


def test_a_filter_reaches_past_many_better_matches(memory, model):
    memory.add("rare", "The certificate ran out", "incident")
    memory.fill(700, "Request timeout {}")
    assert memory.ids("request timeout", kinds=["incident"]) == ["rare"]
    assert len(memory.ids("request timeout", limit=300)) == 300


def test_what_no_longer_holds_is_hidden_until_asked_for_its_time(memory):
    memory.add("old", "Database is MySQL", time="2024-01-01T00:00:00.000Z")
    assert memory.ids("database") == ["old"]
    replacing = {"time": "2025-01-01T00:00:00.000Z", "data": {"supersedes": ["old"]}}
    memory.add("new", "Database is Postgres", **replacing)
    window = {"valid_from": "2024-05-01T00:00:00.000Z", "valid_until": "2024-07-01T00:00:00.000Z"}
    memory.add("freeze", "Database freeze", data=window)
    memory.add("next", "Database moves", data={"valid_from": "2999", "supersedes": ["new"]})
    memory.add("r", "", "retraction", data={"ids": ["wrong"]})  # before its target arrives
    memory.add("wrong", "Database is Oracle", time="2024-01-01T00:00:00.000Z")
    assert memory.ids("database") == ["new"]
    assert sorted(memory.ids("database", as_of="2024-06-01")) == ["freeze", "old"]
    assert memory.ids("database", as_of="2023-01-01") == []


def test_many_hidden_records_do_not_crowd_out_the_one_that_holds(memory):
    memory.add("kept", "The timeout of the gateway in front of the service is long")
    memory.fill(400, "Timeout {}", data={"valid_until": "2001"})
    assert memory.ids("timeout") == ["kept"]


def test_a_record_from_a_clock_that_is_ahead_is_found(memory):
    memory.add("a", "Timeout", time="2999-01-01T00:00:00.000Z")
    assert memory.ids("timeout") == ["a"]


def test_an_erased_record_is_gone(memory, model):
    memory.add("a", "Zanzibar is the code name")
    memory.fill()
    assert memory.ids("zanzibar")[0] == "a"
    memory.project.ledger.erase(["a"])
    assert "a" not in memory.ids("zanzibar")


def test_an_answer_is_found_by_its_question(memory, model):
    memory.fill(30, "Dependency bump {} went in without trouble")
    memory.add("q", "Which queue does the invoicing worker read?", session="s")
    memory.add("a", "It is the one called amber.", session="s")
    memory.add("other", "It is the one called amber.", session="t")
    assert set(memory.ids("invoicing worker queue", limit=2)) == {"q", "a"}


def test_a_date_an_author_or_a_kind_in_the_query_counts(memory):
    for id, month, author in [("a", 3, "Ana Lima"), ("b", 6, "Bo Chen"), ("c", 9, "Cy Dahl")]:
        kind, time = "incident" if id == "b" else "note", f"2025-0{month}-10T00:00:00.000Z"
        memory.add(id, "The deploy was rolled back", kind, time=time, author=author)
    assert memory.ids("deploy")[0] == "c"
    assert memory.ids("deploy in March 2025")[0] == "a"
    assert memory.ids("what did ana deploy")[0] == "a"
    assert memory.ids("what went wrong with the deploy")[0] == "b"


def test_the_largest_record_and_query(memory):
    words = " ".join(f"w{number:x}z" for number in range(110_000))
    memory.add("big", "needle " + words, session="s" * 5000)
    assert memory.ids("needle", session="s" * 5000) == ["big"]
    assert memory.ids(words) == ["big"]
