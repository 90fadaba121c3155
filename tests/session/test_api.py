import asyncio
import os
import pickle
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

from gitsentry import CircuitBreakerTripped, Guard, SentryError
from gitsentry.recorder import store
from gitsentry.recorder.breaker.status import tripped
from gitsentry.sdk.program.messages import reads_as_failure
from gitsentry.session.api import Rule

TOKEN = "ghp_" + "Zq8rT2mW9xLc4VbN7kPd3HsY6fJg1AeU5oRi"


class Model:
    """Each reply costs $1.50."""

    def __init__(self, tool=None, model="claude-sonnet-4-5"):
        self.sent, self.tool, self.model = [], tool, model

    def __call__(self, **request):
        self.sent.append(request)
        content = [{"type": "text", "text": "Sure."}]
        if self.tool:
            content.append({"type": "tool_use", "id": "t", "name": self.tool, "input": {"n": 1}})
        return {"model": self.model, "content": content, "usage": {"output_tokens": 100_000}}


def until_tripped(session, model, **request):
    with pytest.raises(CircuitBreakerTripped) as caught:
        for _ in range(30):
            session.call(model, **request)
    return caught.value


def result(content):
    block = {"type": "tool_result", "tool_use_id": "t", "content": content}
    return [{"role": "user", "content": [block]}]


def test_a_spent_budget_stops_the_next_call_and_saves_the_work(repo):
    turns, warnings, trips, model = [], [], [], Model()
    guard = Guard("triage", path=repo.path, max_cost=5, warn_at="50%", on_turn=turns.append)
    guard.on_warn(warnings.append), guard.on_trip(trips.append)
    repo.write({"draft.txt": "unsaved"})
    with guard.session(metadata={"ticket": 7, "urgent": True}) as session:
        trip = until_tripped(session, model)
        until_tripped(session, model)
        assert (len(model.sent), trip.rule, trip.session.cost, trips) == (4, "cost", 6, [trip])
        assert trip.savepoint == repo.json("checkpoints")[0]["id"] and trip.trip.handoff
        assert [turn.number for turn in turns] == [1, 2, 3, 4]
        assert [warning.message[:27] for warning in warnings] == ["this session has cost $3.00"]
        assert pickle.loads(pickle.dumps(trip)).session.id == session.id
        session.resume()
        assert until_tripped(session, model).session.turns == 8
    assert not tripped(guard.project)
    assert repo.json("sessions", "--meta", "ticket=7", "--meta", "urgent=true")[0]["cost"] == 12
    assert repo.json("sessions", "--meta", "ticket=8") == []


def test_threads_and_tasks_cannot_share_the_last_turn():
    model = Model()

    def slow():
        time.sleep(0.01)
        return model()

    def work(_):
        with suppress(CircuitBreakerTripped):
            session.call(slow)

    async def tasks():
        calls = (session.acall(asyncio.to_thread, slow) for _ in range(20))
        await asyncio.gather(*calls, return_exceptions=True)

    with Guard(max_turns=7).session() as session, ThreadPoolExecutor(10) as pool:
        list(pool.map(work, range(30)))
        session.resume()
        asyncio.run(tasks())
    assert (len(model.sent), session.summary.cost, session.summary.trips) == (14, 21, 2)


def test_a_cancelled_call_is_recorded():
    async def main():
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(session.acall(asyncio.sleep, 9), 0.01)

    with Guard().session() as session:
        asyncio.run(main())
    assert session.turns[0].status == "abandoned"


def test_a_killed_program_keeps_its_turns_and_its_last_request(repo):
    program = """
import os
from gitsentry import Guard
session = Guard().session()
session.call(lambda **request: "an answer", prompt="first")
session.call(lambda **request: os._exit(9), prompt="second")
"""
    repo.run(sys.executable, "-c", program, code=9)
    turns = [(t["input"], t["output"], t["status"]) for t in repo.json("replay")["turns"]]
    assert turns == [("first", "an answer", "ok"), ("second", "", "unfinished")]


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_forked_workers_share_a_session(repo):
    program = """
import os
from gitsentry import Guard
session = Guard().session()
os.fork() and os.fork()
for _ in range(50):
    session.call(lambda: "hi")
"""
    repo.run(sys.executable, "-c", program)
    assert repo.json("sessions")[0]["turns"] == 150


def test_outside_a_repository_the_global_brain_is_used(home, repo):
    with Guard(max_turns=1).session("night-job") as session:
        assert until_tripped(session, Model()).savepoint == ""
    assert repo.json("sessions") == [] and repo.json("sessions", "--global")[0]["turns"] == 1
    assert repo.json("resume", "night", cwd=home)[0]["session"] == "night-job"


def test_children_spend_their_parents_budget(repo):
    with Guard(path=repo.path, max_cost=4).session() as parent:
        first, second = parent.child(), Guard("other", path=repo.path).session(parent=parent)
        first.call(Model())
        assert until_tripped(second, Model()).session.id == parent.id
        until_tripped(first, Model())
    assert (first.summary.turns, second.summary.turns, parent.summary.cost) == (1, 2, 0)
    assert len(repo.json("replay", parent.id)["children"]) == 2


def test_a_monthly_limit_counts_that_agents_sessions(repo):
    Guard("other", path=repo.path).session().call(Model())
    guard, model = Guard("mine", path=repo.path, max_monthly_cost=3), Model()
    for _ in range(5):
        with suppress(CircuitBreakerTripped), guard.session() as session:
            session.call(model)
    assert len(model.sent) == 2 and len(repo.json("resume")) == 1
    assert guard.session().call(model) and not tripped(guard.project)


def test_loops_polling_and_edits(repo):
    guard = Guard(path=repo.path, max_tool_retries=2, on_warn=lambda notice: None)
    trip = until_tripped(guard.session(), Model("test"), messages=result("Error: 1 failed"))
    assert (trip.rule, trip.session.turns) == ("loop", 3)
    assert until_tripped(guard.session(), Model("test"), prompt="again").session.turns == 3
    polling, editing, labelling = guard.session(), guard.session(), guard.session()
    for n in range(8):
        polling.call(Model("status"), messages=result("pending"))
        labelling.call(Model("label"), prompt=f"review {n}")
        repo.write({"src/app.py": f"x = {n}"})
        editing.call(Model("test"), messages=result("Error: 1 failed"))
    assert editing.summary.failed_calls == 7


def test_which_results_read_as_failures():
    bad = ["Error: x", "KeyError: 'a'", '{"error": "x"}', "Failed to open", "Traceback (most re"]
    good = ["0 errors", '{"error": null}', "Error handling is in a.py", "", '{"status": "ok"}']
    assert [text for text in bad + good if reads_as_failure(text)] == bad


def test_a_tool_that_is_not_allowed_never_reaches_the_program():
    for guard in (Guard(blocked_tools=["drop_*"]), Guard(allowed_tools=[])):
        assert until_tripped(guard.session(), Model("drop_table")).session.turns == 1


def test_the_tools_of_the_last_allowed_turn_run_and_their_changes_are_replayed(repo):
    with Guard(path=repo.path, max_turns=2, save_points=True).session() as session:
        for name in ("a.txt", "b.txt"):
            session.call(Model("write"))
            with session.tool("write", {"name": name}):
                repo.write({name: "text\n"})
    steps = repo.json("replay", "--patch")["turns"]
    assert [step["changes"][0]["path"] for step in steps] == ["a.txt", "b.txt"]
    assert "+text" in steps[1]["calls"][0]["patch"] and not session.summary.trips


def test_own_rules_and_faulty_callbacks(caplog):
    class Short(Rule):
        def check(self, reading):
            return "two is enough" if reading.turns >= 2 else None

    class Broken(Rule):
        def check(self, reading):
            raise KeyError("oops")

    with Guard(rules=[Broken(), Short()], on_turn=lambda turn: 1 / 0).session() as session:
        trip = until_tripped(session, Model())
    assert (trip.rule, trip.session.turns) == ("Short", 2)
    assert caplog.text.count("the rule Broken failed") == 1 and "on_turn" in caplog.text


def test_an_unpriced_model_is_announced_once_and_can_be_priced(caplog):
    guard = Guard(max_cost=1)
    for _ in range(2):
        with guard.session() as session:
            session.call(Model(model="acme"))
    assert session.summary.cost is None and caplog.text.count("cannot see it") == 1
    with Guard(prices={"acme": {"input": 1, "output": 20}}).session() as session:
        session.call(Model(model="acme"))
    assert session.summary.cost == 2


def test_history_is_stored_once_and_secrets_never(repo):
    guard, messages, sizes = Guard(path=repo.path, on_warn=print), [], []
    with guard.session(metadata={"key": TOKEN}) as session:
        for n in range(200):
            messages.append({"role": "user", "content": f"question {n} {TOKEN}\n" + "word " * 99})
            reply = session.call(Model(), messages=messages, system="Be brief.")
            messages.append({"role": "assistant", "content": reply["content"]})
            sizes.append(store.rows(guard.project, "SELECT total(length(body)) FROM turns")[0][0])
    assert sizes[199] < 2.1 * sizes[99] and session.turns[0].input.startswith("system: Be brief.")
    for file in (repo / ".git/sentry").rglob("*"):
        assert file.is_dir() or TOKEN[4:].encode() not in file.read_bytes()


@pytest.mark.parametrize(
    "bad",
    [
        {"max_cost": -1},
        {"max_cost": float("nan")},
        {"max_turns": 2.5},
        {"max_time": "soon"},
        {"warn_at": "200%"},
        {"rules": [Rule]},
        {"prices": {"m": 3}},
        {"blocked_tools": 3},
    ],
)
def test_a_bad_argument_is_named(bad):
    with pytest.raises(SentryError, match=next(iter(bad))):
        Guard(**bad)


def test_limits_of_zero_and_of_time():
    assert until_tripped(Guard(max_cost=0).session(), Model()).session.turns == 0
    assert until_tripped(Guard(max_time=0.05).session(), lambda: time.sleep(0.03)).rule == "time"


def test_sessions_cannot_be_their_own_ancestors():
    guard = Guard()
    guard.session("a", parent="b")
    with pytest.raises(SentryError, match="ring"):
        guard.session("b", parent="a")


def test_a_program_starts_maintenance_once_a_day(monkeypatch):
    guard, started, now = Guard(), [], time.time()
    monkeypatch.setattr(guard.project, "maintain_soon", lambda: started.append(True))
    for hours in (0, 0, 24, 24):
        monkeypatch.setattr(time, "time", lambda hours=hours: now + hours * 3600)
        guard.session().close()
    assert started == [True]
