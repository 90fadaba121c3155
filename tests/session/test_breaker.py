import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from gitsentry.base import clock
from gitsentry.recorder import read
from gitsentry.recorder.breaker import status
from gitsentry.recorder.breaker.trips import resume
from tests.session.recording import Agent, response


def limited(repo, **limits):
    for name, value in limits.items():
        repo.git("config", f"sentry.breaker.{name.replace('_', '-')}", value)
    return Agent(repo)


@pytest.mark.parametrize(("host", "batch"), [("claude", True), ("codex", False)])
def test_a_loop_is_pointed_out_at_three_and_stopped_at_six(repo, host, batch):
    agent = Agent(repo, host=host)
    agent.prompt("fix the build")
    repo.write({"draft.txt": "unsaved"})
    answers = [agent.run("make", "no rule", batch=batch) for _ in range(6)]
    assert [bool(answer.context) for answer in answers] == [False] * 2 + [True] * 4
    assert [bool(answer.stop_reason) for answer in answers] == [False] * 5 + [True]
    (trip,) = status.tripped(agent.project)
    assert "`make` has failed 6 times" in trip.reason
    kinds = agent.project.catalog.counts()
    assert (kinds["block"], kinds["handoff"], kinds["session"]) == (1, 1, 1)
    for caller in (agent, Agent(repo, subagent="a1")):
        assert caller.asks().decision == "deny" and caller.asks().stop_reason
    assert Agent(repo, "s2").asks().decision is None
    (repo / "draft.txt").unlink()
    repo.sentry("restore", trip.savepoint)
    assert repo.read("draft.txt") == "unsaved"
    assert agent.prompt("try cmake").decision is None and agent.asks().decision is None
    assert not agent.run("make", "no rule").context


def test_a_task_notification_does_not_lift_a_trip(repo):
    agent = limited(repo, loop_stop=2)
    agent.run("make", "x"), agent.run("make", "x")
    repo.hook("UserPromptSubmit", prompt="<task-notification>done</task-notification>")
    assert repo.before_bash("ls")["permissionDecision"] == "deny"


def test_edits_that_only_the_batch_reports_are_a_loop(repo):
    agent = Agent(repo)
    given = {"file_path": str(repo / "README.md"), "old_string": "absent", "new_string": "x"}
    call = {"tool_name": "Edit", "tool_input": given, "tool_response": "<tool_use_error>no"}
    for n in range(6):
        answer = agent.send("PostToolBatch", tool_calls=[call | {"tool_use_id": f"e{n}"}])
        assert bool(answer.stop_reason) == (n == 5)


def test_changes_by_any_means_are_no_loop_but_a_rewrite_of_the_same_bytes_is(repo):
    agent = Agent(repo)
    for n in range(8):
        repo.write({"src/app.py": f"x = {n}\n"})
        assert not agent.run("pytest", "1 failed").context
    for _ in range(2):
        repo.write({"src/app.py": "x = 7\n"})
        answer = agent.run("pytest", "1 failed")
    assert answer.context


def test_subagents_that_each_fail_once_are_no_loop(repo):
    assert not any(Agent(repo, subagent=f"a{n}").run("make", "x").context for n in range(7))


def test_cost_only_warns_by_default_and_once(repo):
    agent = Agent(repo)
    assert not agent.spend(9).notices
    assert "this session has cost $12.00" in agent.spend(3).notices[0]
    assert not agent.spend(3).notices
    answer = agent.spend(600)
    assert "this month" in answer.notices[0] and not answer.stop_reason and not answer.context


def test_a_budget_holds_until_resume_and_then_starts_afresh(repo):
    agent = limited(repo, max_cost="$3")
    assert "the limit is $3.00" in agent.spend(2.7).notices[0]
    assert Agent(repo, subagent="a1").spend(0.6).stop_reason
    assert not Agent(repo, "s2").spend(1).stop_reason
    assert "git sentry resume" in agent.prompt().reasons[0] and agent.asks().decision == "deny"
    assert [trip["rule"] for trip in repo.json("resume")] == ["cost"]
    assert agent.prompt().decision is None and not agent.spend(2.7).stop_reason
    assert "since it was resumed" in agent.spend(0.6).stop_reason
    agent = limited(repo, max_cost=8)
    resume(agent.project, "s1")
    assert not agent.spend(1).stop_reason and agent.spend(1).stop_reason
    assert agent.project.catalog.counts()["override"] == 2


def test_a_spent_month_stops_new_sessions_and_ends_with_the_month(repo, monkeypatch):
    agent, late = limited(repo, max_monthly_cost=3), Agent(repo, "s2")
    agent.write(response("old", output_tokens=10**7, time="2020-01-01T00:00:00Z"))
    assert not agent.spend(1.5).stop_reason
    assert Agent(repo, "s3").spend(1.5).stop_reason and late.prompt().decision == "deny"
    with monkeypatch.context() as patch:
        patch.setattr(clock, "iso", lambda seconds=None: "2999-01-01T00:00:00.000Z")
        assert late.asks().decision is None
    assert len(resume(agent.project)) == 2
    assert late.prompt().decision is None and Agent(repo, "s4").prompt().decision is None


@pytest.mark.parametrize(("limit", "value"), [("max_turns", 3), ("max_tokens", 300_000)])
def test_limits_on_turns_and_tokens(repo, limit, value):
    agent = limited(repo, **{limit: value})
    assert [bool(agent.spend(1.5).stop_reason) for _ in range(3)] == [False, False, True]


def test_time_spent_waiting_for_a_prompt_does_not_count(repo, monkeypatch):
    agent, now = limited(repo, max_time="10m"), [clock.time.time()]
    monkeypatch.setattr(clock.time, "time", lambda: now[0])
    agent.prompt(), agent.send("Stop")
    now[0] += 86400
    assert agent.prompt().decision is None and not agent.run("ls").stop_reason
    now[0] += 601
    assert "10 minutes" in agent.run("ls").stop_reason


def test_allowed_and_blocked_tools(repo):
    agent = limited(repo, allowed_tools="Bash, mcp__*", blocked_tools="mcp__prod__*")
    asked = [agent.asks(tool) for tool in ("Bash", "mcp__dev__q", "mcp__prod__q", "WebFetch")]
    assert [answer.decision for answer in asked] == [None, None, "deny", "deny"]
    assert not asked[2].stop_reason


def test_a_rule_of_ones_own_is_never_taken_from_the_repository(repo, tmp_path, monkeypatch):
    (tmp_path / "house_rules.py").write_text(
        "from gitsentry.session.api import Rule\n"
        "class Few(Rule):\n"
        "    def check(self, reading):\n"
        "        return 'too many calls' if reading.session.calls > 1 else None\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    repo.write({".gitsentry.toml": '[breaker]\nrules = ["house_rules:Few"]\n'})
    assert not any(Agent(repo, "s0").run("ls").stop_reason for _ in range(3))
    agent = limited(repo, rules="house_rules:Few, nowhere:Rule")
    assert "cannot load nowhere:Rule" in agent.run("ls").notices[0]
    assert "too many calls" in agent.run("ls").stop_reason


def test_a_host_without_usage_is_not_shown_as_free(repo):
    limited(repo, max_cost=1)
    agent = Agent(repo, host="cursor")
    assert "cannot see it" in agent.run("ls").notices[0] and not agent.run("ls").notices
    assert read.summary(agent.project, "s1").cost is None


def test_lower_levels_record_but_stop_nothing(repo):
    repo.git("config", "sentry.level", 2)
    agent = limited(repo, max_turns=1)
    assert not agent.spend(1).stop_reason and read.summary(agent.project, "s1").turns == 1


def test_parallel_hooks_count_each_call_once_and_trip_once(repo):
    def fail(n):
        call = {"tool_name": "Bash", "tool_input": {"command": "make"}, "tool_use_id": f"t{n // 2}"}
        return repo.hook("PostToolUseFailure", error="Exit code 2", **call)

    with ThreadPoolExecutor(7) as pool:
        assert any("stopReason" in json.dumps(reply) for reply in pool.map(fail, range(14)))
    found = read.summary(repo.project(), "s1")
    assert (found.calls, found.trips) == (7, 1)
