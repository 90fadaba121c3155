import json
import os
from datetime import datetime

import apsw
import genai_prices
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gitsentry.project import redact
from gitsentry.recorder import bodies, following, read, store
from gitsentry.recorder.model import Usage
from gitsentry.recorder.prices import price
from tests.sandbox import ROOT
from tests.session.recording import Agent, response

SAMPLE = (ROOT / "tests/payloads/transcript_sample.jsonl").read_text()
TOKEN = "ghp_" + "Zq8rT2mW9xLc4VbN7kPd3HsY6fJg1AeU5oRi"


def totals(agent):
    found = read.summary(agent.project, agent.session)
    return found[found._fields.index("turns") :][:5]


def test_a_real_transcript_is_counted_message_by_message(repo):
    agent = Agent(repo)
    agent.write(SAMPLE)
    agent.send("Stop", last_assistant_message="All done.")
    found = read.summary(agent.project, "s1")
    assert totals(agent) == (3, 20, 230, 63000, 79000)
    assert found.cost == pytest.approx((20 * 4 + 230 * 20 + 63000 * 0.2 + 79000 * 5) / 1e6)
    assert (found.context_tokens, found.compactions) == (24005, 1)
    assert found.last_message == "All done."
    first = read.turns(agent.project, "s1")[0]
    assert (first.input, first.output, first.latency_ms) == ("Create b.txt", "Starting.", 114)
    assert [tool["name"] for tool in first.tools] == ["Bash", "Bash"]


def test_totals_do_not_depend_on_where_writes_were_cut(repo):
    @settings(max_examples=15)
    @given(st.lists(st.integers(0, len(SAMPLE)), max_size=6))
    def check(cuts):
        agent = Agent(repo, os.urandom(4).hex())
        edges = [0, *sorted(cuts), len(SAMPLE)]
        for start, stop in zip(edges, edges[1:], strict=False):  # noqa: RUF007
            agent.write(SAMPLE[start:stop])
            agent.send("PostToolBatch")
        assert totals(agent) == (3, 20, 230, 63000, 79000)

    check()


def test_the_last_line_of_a_message_wins_across_hooks_and_files(repo):
    agent, helper = Agent(repo), Agent(repo, subagent="a1")
    agent.write(response("m1", output_tokens=1, cache_read_input_tokens=900))
    agent.run("ls")
    agent.write(response("m1", output_tokens=70, cache_read_input_tokens=900))
    helper.write(response("m1", output_tokens=1), response("m2", "claude-haiku-4-5"))
    agent.send("Stop")
    assert totals(agent) == (2, 200, 80, 900, 0)
    found = read.summary(agent.project, "s1")
    assert (found.model, found.context_tokens) == ("claude-sonnet-4-5", 1000)
    assert [turn.agent for turn in read.turns(agent.project, "s1")] == ["", "a1"]


def test_damaged_and_foreign_lines_are_passed_over(repo):
    agent = Agent(repo)
    odd = [{"type": "assistant", "message": 3}, {"type": "user"}, ["type"], "\n"]
    agent.write('{"type":"assistant", broken\n', *odd, response("m0", "<synthetic>"))
    agent.write(response("m1", input_tokens="many", time="yesterday"))
    agent.write("\ufeff" + json.dumps(response("m2")) + "\r\n", json.dumps(response("m3")))
    agent.send("Stop")
    assert totals(agent) == (3, 200, 30, 0, 0)


def test_a_rewritten_transcript_counts_nothing_twice(repo):
    agent = Agent(repo)
    agent.write(response("m1"), response("m2"), response("m3"))
    agent.send("Stop")
    agent.file.write_text("")
    agent.write(response("m3"), response("m4"))
    agent.send("Stop")
    assert totals(agent)[0] == 4


def test_a_fork_does_not_pay_again_for_the_history_it_copied(repo):
    agent, fork = Agent(repo), Agent(repo, "s2")
    agent.write(response("m1"))
    agent.send("Stop")
    fork.write(response("m1"), response("m2"))
    fork.send("SessionStart", source="fork")
    assert totals(fork)[0] == 1


def test_calls_and_prompts_are_kept_once_and_without_secrets(repo):
    agent = Agent(repo)
    agent.prompt(f"use {TOKEN}")
    agent.write(response("m1", content=[{"type": "text", "text": f"got\n{TOKEN}"}]))
    agent.run(f"curl -H 'Authorization: token {TOKEN}' x", error=f"bad {TOKEN}")
    agent.call("Write", {"file_path": str(repo / "src/a.py"), "content": f"k = 1\n{TOKEN}"})
    agent.send("Stop", last_assistant_message=TOKEN)
    agent.send("SessionEnd")
    failed, write = read.calls(agent.project, "s1")
    assert failed.failed and "bad" in failed.output and write.paths == ("src/a.py",)
    assert [prompt.text[:4] for prompt in read.prompts(agent.project, "s1")] == ["use "]
    for file in (repo / ".git/sentry").rglob("*"):
        assert file.is_dir() or TOKEN[4:].encode() not in file.read_bytes()
    (record,) = agent.project.catalog.find(kinds=["session"])
    assert (record.data["turns"], record.data["calls"], record.data["ended"]) == (1, 2, True)


@given(st.integers(0, 30_000), st.integers(0, 30_000), st.sampled_from([100, 8000]))
def test_no_cut_leaves_part_of_a_secret(before, after, limit):
    for start, end in ((before, after), (limit // 2 - 20, after), (before, limit // 2 - 20)):
        kept = bodies.keep(f"{'. ' * (start // 2)}{TOKEN}{' .' * (end // 2)}", limit, redact)
        assert TOKEN[4:12] not in kept and TOKEN[-8:] not in kept and len(kept) < limit + 50


@pytest.mark.parametrize(
    "model", ["claude-sonnet-4-5", "claude-opus-5-6", "gpt-4o", "gemini-2.5-pro", "deepseek-chat"]
)
def test_prices_agree_with_the_library(repo, model):
    project, tokens = repo.project(), st.integers(0, 150_000)

    @settings(max_examples=25)
    @given(tokens, tokens, tokens, tokens, st.sampled_from(["2025-08-01T03", "2026-12-05T20"]))
    def check(sent, got, cached, written, hour):
        time = f"{hour}:10:00.000Z"
        usage = Usage(sent, got, cached, written, written // 3)
        theirs = genai_prices.Usage(
            input_tokens=usage.context,
            output_tokens=got,
            cache_read_tokens=cached,
            cache_write_tokens=written,
            cache_write_1h_tokens=written // 3,
        )
        when = datetime.fromisoformat(time)
        expected = genai_prices.calc_price(theirs, model, genai_request_timestamp=when)
        ours = store.change(project, lambda db: price(db, model, usage, time, {}))
        assert ours == pytest.approx(float(expected.total_price))

    check()


@pytest.mark.parametrize(
    "model", ["us.anthropic.claude-sonnet-4-5-20250929-v1:0", "anthropic/claude-sonnet-4.5"]
)
def test_models_behind_a_gateway_are_priced(repo, model):
    agent = Agent(repo)
    agent.spend(1.5, model=model)
    assert read.summary(agent.project, "s1").cost == pytest.approx(1.5, rel=0.11)


def test_an_unknown_model_is_unpriced_and_said_so_once(repo):
    agent = Agent(repo)
    assert "cannot see it" in agent.spend(1, model="acme-1").notices[0]
    assert not agent.spend(1, model="acme-1").notices
    found = read.summary(agent.project, "s1")
    assert (found.cost, found.unpriced_models) == (None, ("acme-1",))
    repo.git("config", "sentry.recorder.prices", "other=1/1, ACME-* = $3/$15")
    priced = Agent(repo, "s2")
    priced.spend(1.5, model="acme-1")
    assert read.summary(priced.project, "s2").cost == pytest.approx(1.5)


def test_a_hook_leaves_a_long_backlog_for_later(repo, monkeypatch):
    from gitsentry.recorder.maintenance import catch_up

    monkeypatch.setenv("GITSENTRY_MAINTENANCE_AUTO", "true")
    monkeypatch.setattr(following, "BACKLOG", 2000)
    agent, asked = Agent(repo), []
    monkeypatch.setattr(agent.project, "maintain_soon", lambda: asked.append(True))
    agent.write(*(response(f"m{n}", input_tokens=n) for n in range(300)))
    agent.send("SessionStart")
    assert asked and totals(agent)[0] < 20
    catch_up(agent.project)
    assert totals(agent)[:2] == (300, sum(range(300)))
    assert read.summary(agent.project, "s1").context_tokens == 299


def test_text_expires_and_figures_stay(repo, monkeypatch):
    from gitsentry.recorder.maintenance import maintain

    agent = Agent(repo)
    agent.prompt("a private matter")
    agent.write(response("m1", content=[{"type": "text", "text": "a private reply"}]))
    agent.run("echo private")
    agent.send("Stop", last_assistant_message="private")
    maintain(agent.project)
    assert read.prompts(agent.project, "s1")[0].text
    monkeypatch.setenv("GITSENTRY_RECORDER_KEEP_BODIES", "0")
    maintain(agent.project)
    assert read.turns(agent.project, "s1")[0].output_tokens == 10
    for file in (repo / ".git/sentry").glob("recorder*"):
        assert b"private" not in file.read_bytes()


def test_a_corrupt_database_is_replaced_and_reported(repo):
    (repo / ".git/sentry").mkdir()
    (repo / ".git/sentry" / store.FILE).write_bytes(b"junk" * 2000)
    agent = Agent(repo)
    agent.spend(1)
    assert totals(agent)[0] == 1 and "corrupt" in agent.project.faults()["recorder"]["message"]


def test_what_a_corrupt_database_still_holds_is_saved(repo):
    agent = Agent(repo)
    agent.spend(2)
    for number in range(40):
        agent.prompt(f"{number} " + "word " * 700)
    store.use(agent.project, lambda db: db.wal_checkpoint(mode=apsw.SQLITE_CHECKPOINT_TRUNCATE))
    file = repo / ".git/sentry" / store.FILE
    os.truncate(file, file.stat().st_size - 8192)
    again = Agent(repo)
    assert 30 <= len(read.prompts(again.project, "s1")) < 40
    assert read.summary(again.project, "s1").cost == pytest.approx(2, abs=0.01)
    assert list((repo / ".git/sentry/damaged").glob("recorder-*.db"))


def test_a_newer_database_is_left_alone(repo):
    agent = Agent(repo)
    agent.spend(1)
    store.use(agent.project, lambda db: db.pragma("user_version", 9))
    assert "newer gitsentry" in repo.sentry("sessions", code=2).stderr
    assert store.rows(agent.project, "SELECT count(*) FROM turns") == [(1,)]


def test_stats_by_day_model_and_branch_and_a_replay_without_turns(repo):
    agent = Agent(repo)
    agent.spend(1.5, time="2026-03-01T23:59:00Z")
    repo.git("switch", "-qc", "topic")
    agent.prompt()
    agent.spend(3, time="2026-03-02T00:01:00Z")
    agent.spend(3, time="2026-03-02T00:02:00Z", model="acme")
    found = repo.json("stats")
    costs = {
        by: {r["key"]: r["cost"] for r in found[f"by_{by}"]} for by in ("day", "model", "branch")
    }
    assert costs == {
        "day": {"2026-03-01": 1.5, "2026-03-02": 3},
        "model": {"claude-sonnet-4-5": 4.5, "acme": None},
        "branch": {"main": 1.5, "topic": 3},
    }
    assert "$3.00 + unpriced" in repo.sentry("stats", "--since", "2 March 2026").stdout
    assert [t["number"] for t in repo.json("replay", "s1", "--from", 2, "-n", 1)["turns"]] == [2]
    other = Agent(repo, "s2", host="codex")
    other.prompt("tidy up \x1b[2J")
    other.run("make", "no rule", batch=False)
    shown = repo.sentry("replay").stdout
    assert "> tidy up \\x1b[2J" in shown and "Bash make  failed" in shown and "unpriced" in shown
