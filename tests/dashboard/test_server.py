import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

from gitsentry.base.plain import plain
from gitsentry.brain.record import Record
from gitsentry.dashboard import queries
from gitsentry.dashboard.export import export
from gitsentry.dashboard.page import as_json
from gitsentry.memory.remember import remember
from gitsentry.ops.timeline import EVENT_KINDS
from gitsentry.plugins.run import Outcome
from gitsentry.project import Project
from tests.dashboard.served import Server
from tests.dashboard.story import Actor


def test_data_needs_the_token_and_our_own_host_and_origin(repo, server, save):
    id = save({"a.txt": "old"})
    repo.write({"a.txt": "new"})
    body = json.dumps({"id": id, "confirmed": server.ask("restore", id=id)["listing"]})
    for status, headers in (
        (401, {"Authorization": ""}),
        (401, {"Authorization": "Bearer wrong"}),
        (421, {"Host": f"example.invalid:{server.port}"}),
        (403, {"Origin": "http://example.invalid"}),
        (403, {"Origin": "http://127.0.0.1"}),
        (403, {"Origin": "null"}),
    ):
        assert server.request("POST", "/api/restore", body, **headers).status == status
    assert server.request("GET", "/api/restore").status == 405
    assert server.request("GET", "/", Host="example.invalid").status == 421
    assert repo.read("a.txt") == "new"


def test_only_the_pages_own_files_are_served(server):
    page = server.request("GET", "/", Authorization="")
    assert page.status == 200 and server.token not in page.text
    policy = page.headers["Content-Security-Policy"]
    assert "default-src 'none'" in policy and "frame-ancestors 'none'" in policy
    assert "unsafe" not in policy
    for path in ("/app.py", "/../app.py", "/..%2Fapp.py"):
        assert server.request("GET", path).status == 404


def test_each_run_has_its_own_token_and_a_taken_port_is_named(repo, server):
    with closing(Server(repo.path)) as other:
        assert other.token != server.token
    assert "--port" in repo.sentry("dashboard", "--port", server.port, code=2).stderr


def test_bad_requests_name_their_cause(server):
    for body in ("{", "[]", '{"project": 1}', '{"id": 1}', "{}", "[" * 100_000):
        response = server.request("POST", "/api/restore", body)
        assert response.status == 400 and "not valid" in response.text
    assert "not valid" in server.ask("restore", 400, id="abcd", confirmed="no")["error"]
    assert "not valid" in server.ask("cost", 400, period="9999d")["error"]
    assert "not stored here" in server.ask("diff", 400, id="--all")["error"]
    assert "no session" in server.ask("replay", 400, id="nothing")["error"]
    assert "at most" in server.ask("memory", 413, query="x" * (1 << 20))["error"]
    assert server.ask("erase", 404)


def test_pages_hold_each_event_once_while_more_arrive(repo, server):
    ledger, kinds = repo.project().ledger, (*EVENT_KINDS, "note")
    written = ledger.extend(Record(kinds[n % 7], f"event {n}") for n in range(200))
    seen, page = [], {"next": ""}
    while not seen or page["next"]:
        page = server.ask("timeline", before=page["next"])
        seen += [item["id"] for item in page["items"]]
        ledger.append(Record("risk", "later"))
    assert seen == [record.id for record in reversed(written) if record.kind != "note"]


def test_a_long_replay_shows_each_turn_and_prompt_once(repo):
    agent = Actor(repo)
    agent.start()
    for n in range(60):
        if n % 5 == 0:
            agent.send("UserPromptSubmit", prompt=f"step {n}")
        agent.says(f"turn {n}")
    agent.end()
    pages = [plain(queries.replay(repo.project(), "s1", offset)) for offset in (0, 25, 50)]
    assert [page["next"] for page in pages] == [25, 50, 0]
    assert [t["output"] for p in pages for t in p["turns"]] == [f"turn {n}" for n in range(60)]
    prompts = [prompt["text"] for page in pages for prompt in page["prompts"]]
    assert prompts == [f"step {n}" for n in range(0, 60, 5)]


def test_requests_at_once_all_succeed(repo, server, save):
    save({"a.txt": "1"})
    Actor(repo).edits("Writing.", "a.txt", "2")
    repo.sentry("remember", "Refunds are idempotent")
    asked = [(name, {}) for name in ("pulse", "summary", "timeline", "health", "cost")]
    asked += [("replay", {"id": "s1"}), ("memory", {"query": "refunds"})]
    with ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(lambda one: server.ask(one[0], **one[1]), asked * 6))
    assert all(answer["items"][0]["text"].startswith("Refunds") for answer in answers[6::7])


def test_a_failing_panel_does_not_hide_the_others(repo, monkeypatch):
    table = {"title": "Long", "columns": ["n"], "rows": [[n] for n in range(600)]}
    outcomes = [Outcome("bad", None, "it crashed"), Outcome("quiet", None), Outcome("long", table)]
    monkeypatch.setattr(queries, "call_all", lambda *_: outcomes)
    bad, long = queries.panels(repo.project())
    assert bad == {"title": "bad", "error": "it crashed"}
    assert (len(long["rows"]), long["total"]) == (500, 600)


def test_answers_are_json_that_a_browser_reads():
    cells = [float("nan"), float("-inf"), "NaN </script>"]
    assert as_json(cells) == '[null,null,"NaN \\u003c/script>"]'


def test_outside_a_repository_it_answers_from_the_user_wide_brain(tmp_path):
    remember(project := Project.user_wide(), "Tabs, not spaces")
    for name in ("pulse", "summary", "timeline", "sessions", "at_work", "cost", "health"):
        assert queries.QUERIES[name](project)
    export(project, str(tmp_path / "report.html"))
    assert "Tabs, not spaces" in (tmp_path / "report.html").read_text()
