"""The recorder and the breaker under the real Claude Code."""

import pytest

from tests.sandbox import bash

ARGS = ["--permission-mode", "default", "--allowedTools", "Bash,Read,Write,Edit,Agent"]


@pytest.fixture
def hooked(repo):
    repo.sentry("init", "--agent", "claude")
    return repo


def use(name, **given):
    return {"tools": [{"name": name, "input": given}]}


def test_a_stuck_loop_is_stopped_until_the_next_prompt(hooked):
    turns = [bash("python3 missing.py")] * 6 + [bash("echo on > after.txt"), {"text": "ok"}]
    run = hooked.claude(turns, prompts=["run it", "do something else"])
    assert run["runs"][0]["result"]["terminal_reason"] == "hook_stopped"
    assert "has failed 3 times" in "".join(run["sent"][3])
    assert "do something else" in "".join(run["sent"][6])
    assert hooked.read("after.txt") == "on\n"
    assert hooked.json("sessions")[0]["trips"] == 1


def test_a_loop_of_refused_calls_is_stopped(hooked):
    hooked.git("config", "sentry.breaker.blocked-tools", "Bash")
    run = hooked.claude([bash("ls")] * 9)
    assert run["turns_left"] == 3


def test_a_loop_in_a_subagent_stops_its_parent_too(hooked):
    task = use("Agent", description="try", prompt="run it", run_in_background=False)
    run = hooked.claude([task, *[bash("python3 missing.py")] * 12], args=ARGS)
    assert run["turns_left"] >= 5 and hooked.json("sessions")[0]["failed_calls"] <= 7


def test_ten_rounds_of_edit_and_test_go_on_and_can_be_replayed(hooked):
    turns = []
    for n in range(10):
        turns.append(use("Write", file_path=f"{{repo}}/try{n}.py", content=f"x = {n}\n"))
        turns.append(bash("python3 -c 'raise SystemExit(1)'"))
    run = hooked.claude([*turns, bash("echo hi > b.txt"), bash("cat b.txt"), {"text": "Done."}])
    assert run["turns_left"] == 0 and "is a loop" not in str(run["sent"])
    steps = hooked.json("replay")["turns"]
    changed = [[change["path"] for change in step["changes"]] for step in steps]
    assert changed == [*(c for n in range(10) for c in ([f"try{n}.py"], [])), ["b.txt"], [], []]
    assert all(step["savepoint"] for step in steps)


def test_totals_equal_the_scripted_ones_with_a_subagent_and_a_fork(hooked):
    names = ("input_tokens", "output_tokens", "cache_read_input_tokens")
    task = use("Agent", description="look", prompt="look around", run_in_background=False)
    two = {"text": "Both.", "tools": bash("ls")["tools"] + bash("pwd")["tools"]}
    turns = [two, task, bash("ls"), {"text": "sub done"}, {"text": "Done."}]
    for n, turn in enumerate(turns, 1):
        turn["usage"] = dict(zip(names, (n, 10 * n, 1000 * n), strict=True))
        turn["usage"]["cache_creation_input_tokens"] = 100 * n
    run = hooked.claude(turns, args=ARGS)
    (found,) = hooked.json("sessions")
    assert [found[name] for name in ("turns", "input_tokens", "output_tokens")] == [5, 15, 150]
    assert (found["cache_read_tokens"], found["cache_write_tokens"]) == (15000, 1500)
    assert found["cost"] == pytest.approx(run["runs"][0]["result"]["total_cost_usd"])
    assert (found["calls"], found["prompts"], found["ended"]) == (4, 1, True)
    hooked.claude([{"text": "Again."}], args=[*ARGS, "--resume", found["id"], "--fork-session"])
    assert hooked.json("stats")["total"]["turns"] == 6


def test_a_spent_budget_sends_nothing_more(hooked):
    hooked.git("config", "sentry.breaker.max-cost", "1")
    turns = [bash(f"sleep 0.2; echo {n}", usage={"output_tokens": 30_000}) for n in range(6)]
    run = hooked.claude(turns, prompts=["go", "go on"])
    assert run["turns_left"] == 4
    hooked.sentry("resume")
    session = hooked.json("sessions")[0]["id"]
    assert hooked.claude([{"text": "Done."}], args=["--resume", session])["turns_left"] == 0
