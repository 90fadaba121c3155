import json

import pytest

from gitsentry.continuity.context.gauge import check_context
from gitsentry.continuity.handoff.write import write_handoff
from tests.session.agent import Agent


@pytest.fixture
def agent(repo):
    agent = Agent(repo)
    agent.start("Port the parser to Rust")
    return agent


def outcomes(repo):
    return [r.data["outcome"] for r in repo.project().catalog.find(kinds=["directive"])]


def test_asks_once_at_sixty_percent_and_records_that_it_was_followed(repo, agent):
    assert not agent.holds(119_000)
    assert "60% full (120,000 of 200,000 tokens)" in agent.holds(120_000)
    assert not Agent(repo, "beside").holds(20_000)
    write_handoff(repo.project(), session="s1", message="Lexer done")
    assert not any(agent.holds(121_000 + n) for n in range(7))
    assert outcomes(repo) == ["followed"]


@pytest.mark.parametrize(
    ("level", "times", "recorded"), [(1, 0, []), (2, 1, []), (3, 2, ["ignored"])]
)
def test_an_ignored_request_is_repeated_once(repo, agent, monkeypatch, level, times, recorded):
    monkeypatch.setenv("GITSENTRY_LEVEL", str(level))
    said = [agent.holds(125_000 + n) for n in range(13)]
    assert sum("git sentry handoff" in text for text in said) == times
    assert outcomes(repo) == recorded


def test_writes_a_handoff_at_eighty_and_compaction_starts_over(repo, agent):
    assert "fresh session is recommended" in agent.holds(165_000)
    assert agent.answer.notices and not agent.holds(166_000)
    (handoff,) = repo.project().catalog.find(kinds=["handoff"])
    assert "Port the parser" in handoff.text
    agent.send("PreCompact", trigger="auto")
    agent.start(source="compact")
    assert not agent.bash("ls") and not agent.holds(30_000)
    assert "65% full" in agent.holds(130_000)


def test_blocking_lets_only_the_handoff_through(repo, agent, monkeypatch):
    def decision(command):
        agent.send("PreToolUse", tool_name="Bash", tool_input={"command": command})
        return agent.answer.decision

    agent.holds(170_000)
    assert decision("ls") is None
    monkeypatch.setenv("GITSENTRY_CONTEXT_BLOCK", "true")
    assert (decision("ls"), decision("git sentry handoff -m x")) == ("deny", None)
    agent.send("PreCompact", trigger="manual")
    assert decision("ls") is None


@pytest.mark.parametrize("where", ["variable", "percent", "settings", "ours"])
def test_a_lower_limit_counts_as_the_window(repo, monkeypatch, where):
    name, value = {
        "variable": ("CLAUDE_CODE_AUTO_COMPACT_WINDOW", "100000"),
        "percent": ("CLAUDE_AUTOCOMPACT_PCT_OVERRIDE", "10"),
        "ours": ("GITSENTRY_CONTEXT_WINDOW", "100000"),
    }.get(where, (None, None))
    if name:
        monkeypatch.setenv(name, value)
    else:
        repo.write({".claude/settings.json": '{"autoCompactWindow": 100000}'})
    agent = Agent(repo, window=1_000_000)
    agent.start("Do the work well")
    assert "62% full (62,000 of 100,000 tokens)" in agent.holds(62_000)


def test_a_large_window_and_a_subagent_raise_no_alarm(repo, agent):
    assert not Agent(repo, "large", window=1_000_000).holds(190_000)
    agent.holds(100_000)
    assert not agent.bash("ls", agent_id="sub")


def test_without_usage_it_estimates_and_says_so(repo, monkeypatch):
    monkeypatch.setenv("GITSENTRY_CONTEXT_WINDOW", "30000")
    agent = Agent(repo, window=None)
    assert "estimated from the message count" in "".join(agent.bash(f"ls {n}") for n in range(3))
    assert check_context(repo.project()).estimated


def test_signs_of_losing_track(repo, agent):
    for offset in range(3):
        assert not agent.read("src/app.py", offset=offset * 100 + 1)
        agent.write("b.py"), agent.read("b.py")
    said = [agent.read("README.md") for _ in range(4)]
    assert ["read 3 times" in text for text in said] == [False, False, True, False]
    for _ in range(3):
        agent.bash("make", "boom", failed=True)
    assert repo.json("context")["signs"] == ["`make` failed 3 times"]


def test_statusline(repo, monkeypatch):
    def line(**payload):
        return repo.sentry("statusline", input=json.dumps(payload)).stdout

    assert line() == "no save point\n"
    monkeypatch.setenv("CLAUDE_CODE_AUTO_COMPACT_WINDOW", "100000")
    agent = Agent(repo)
    agent.holds(30_000), agent.send("Stop")
    assert line(session_id="s1").startswith("context 30% | $0.01 | saved")
    window = {"context_window_size": 200_000, "used_percentage": 21}
    given = line(session_id="s1", context_window=window, cost={"total_cost_usd": 1.234})
    assert given == "context 42% | $1.23 | saved just now\n"
    assert repo.sentry("statusline", input="{oops").stdout.startswith("gitsentry: ")
