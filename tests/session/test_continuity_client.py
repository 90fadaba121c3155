"""Continuity under the real Claude Code client."""

import pytest

from tests.sandbox import bash

GOAL = "Make refunds idempotent"
ARGS = ["--permission-mode", "default", "--allowedTools", "Bash,Read,Write,Edit"]
WRITE = {"name": "Write", "input": {"file_path": "{repo}/refund.py", "content": "x = 1\n"}}


@pytest.fixture
def hooked(repo):
    repo.sentry("init", "--agent", "claude")
    return repo


def sent(report):
    return ["\n".join(request) for request in report["sent"]]


def holding(tokens):
    return {"input_tokens": 10, "cache_read_input_tokens": tokens}


def test_the_request_at_sixty_percent_is_made_once_and_its_answer_is_handed_over(hooked):
    turns = [
        bash("sleep 0.3", usage=holding(100_000)),
        bash("sleep 0.4", usage=holding(125_000)),
        bash("git sentry handoff -m 'Keys go in Redis'", usage=holding(126_000)),
        bash("true", usage=holding(127_000)),
    ]
    report = hooked.claude(turns, prompts=[GOAL], args=[*ARGS, "--model", "claude-sonnet-4-5"])
    assert ["62% full" in text for text in sent(report)] == [False, False, True, False, False]
    (directive,) = hooked.project().catalog.find(kinds=["directive"])
    assert directive.data["outcome"] == "followed"
    first = sent(hooked.claude([]))[0]
    assert "Note: Keys go in Redis" in first and f"Goal: {GOAL}" in first


def test_a_handoff_crosses_compaction(hooked):
    turns = [
        {"tools": [WRITE]},
        bash("sleep 0.3", usage=holding(62_000)),
        bash("sleep 0.4", usage=holding(95_000)),
        {"text": "<summary>Nothing to say.</summary>"},
        bash("true", usage=holding(9_000)),
    ]
    requests = sent(hooked.claude(turns, prompts=[GOAL], args=[*ARGS, "--autocompact", "100000"]))
    assert "62,010 of 100,000 tokens" in requests[2]
    assert "written before compaction" in requests[4] and "Uncommitted: refund.py" in requests[4]
    assert f"Goal: {GOAL}" in requests[4] and "% full" not in requests[5]


def test_a_handoff_crosses_a_killed_client(hooked):
    turns = [{"tools": [WRITE]}, bash("python -c 'import nowhere'"), bash('kill -9 "$CLAUDE_PID"')]
    assert hooked.claude(turns, prompts=[GOAL])["runs"][0]["exit_code"] == -9
    assert not hooked.project().catalog.find(kinds=["handoff"])
    first = sent(hooked.claude([]))[0]
    for part in ("was cut off)", f"Goal: {GOAL}", "refund.py", "No module named 'nowhere'"):
        assert part in first


def test_a_spent_retry_budget_reaches_the_model(hooked):
    report = hooked.claude([bash("git sentry attempt flaky-login 1")] * 2)
    assert [result["is_error"] for result in report["tool_results"]] == [False, True]
    assert "Retry budget spent" in sent(hooked.claude([]))[0]


def test_a_slash_command_runs_what_it_names_without_approval(hooked):
    turns = [bash("git sentry handoff -m 'Mind the cache'")]
    args = ["--permission-mode", "default"]
    report = hooked.claude(turns, prompts=["/sentry:handoff mind the cache"], args=args)
    assert "From the user: mind the cache" in sent(report)[0]
    assert "Note: Mind the cache" in report["tool_results"][0]["text"]


def test_a_declared_rule_stops_a_write(hooked):
    hooked.write(
        {".gitsentry.toml": "[[rules]]\nforbid_paths = 'refund.py'\nwhy = 'It is frozen.'"}
    )
    (result,) = hooked.claude([{"tools": [WRITE]}])["tool_results"]
    assert "It is frozen." in result["text"] and not (hooked / "refund.py").exists()
