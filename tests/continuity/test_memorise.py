"""Live sessions: what they cost, and what they leave in memory."""

import pytest

from gitsentry.base.events import Event, Tool
from gitsentry.continuity.proposals import proposals
from gitsentry.hosts.pipeline import answer_agent
from gitsentry.memory.facts import current
from gitsentry.memory.forget import forget
from gitsentry.memory.recall import recall
from gitsentry.ops.past_sessions import import_sessions
from gitsentry.recorder import read
from gitsentry.recorder.nudges import is_nudge
from tests.recorder import stores
from tests.recorder.stores import HOSTS, Claude, Codex

FINDING = "The export is slow because it opens a connection for each row."
RULE = "From now on, run the migrations with --dry-run first."


@pytest.fixture(autouse=True)
def present(monkeypatch):
    """Transcripts carry the time of the hooks around them."""
    monkeypatch.setenv("GITSENTRY_DEBUG", "1")
    monkeypatch.setattr(stores, "later", stores.now)


class Live:
    def __init__(self, repo, host=Claude, session="s1"):
        self.repo, self.agent = repo, host(repo.path, session)

    def send(self, kind, **fields):
        agent = self.agent
        file = "" if agent.host == "opencode" else str(agent.file)
        event = Event(kind, agent.host, agent.session, str(self.repo.path), transcript=file)
        return answer_agent(event._replace(**fields), self.repo.project())

    def told(self, kind, **fields):
        return "\n".join(self.send(kind, **fields).context)

    def exchange(self, prompt, reply):
        self.agent.ask(prompt)
        answer = self.send("prompt", text=prompt)
        self.agent.reply(reply)
        self.send("turn_end", text=reply)
        return answer


def texts(repo, kind):
    project = repo.project()
    return [record.text for record in current(project, project.catalog.find(kinds=[kind]))]


@pytest.mark.parametrize("host", HOSTS)
def test_a_reason_is_found_at_once_and_an_import_repeats_nothing(repo, host):
    live = Live(repo, host)
    live.exchange("Why is the export slow?", FINDING)
    (hit,) = recall(repo.project(), "connection for each row")
    assert hit.record.session == "s1" and hit.passage.endswith(FINDING)
    live.send("session_end")
    assert import_sessions(repo.project())[:4] == (0, {}, 1, 0)
    found = read.summary(repo.project(), "s1")
    assert (found.prompts, found.turns, found.tokens, found.context_tokens) == (1, 1, 140, 130)
    assert len(texts(repo, "exchange")) == 1


@pytest.mark.parametrize("host", HOSTS)
def test_a_budget_stops_every_host_that_writes_its_usage(repo, host):
    repo.git("config", "sentry.breaker.max-tokens", "200")
    live = Live(repo, host)
    for number, stops in enumerate((False, True)):
        live.agent.reply("Looking.", command="ls")
        tool = Tool("shell", "Bash", f"c{number}", command="ls")
        answer = live.send("after_tool", tool=tool)
        assert bool(answer.stop_reason) == stops and "no usage" not in str(answer.notices)


def test_codex_says_how_full_its_context_is(repo):
    Live(repo, Codex).exchange("Why is the export slow?", FINDING)
    found = repo.json("context")
    assert (found["percent"], found["window"], found["estimated"]) == (13, 1000, False)


def test_a_reply_that_is_written_down_late_is_filed_once(repo):
    live = Live(repo)
    live.send("prompt", text="Why is the export slow?")
    live.send("turn_end", text=FINDING * 5)
    assert FINDING in texts(repo, "exchange")[0]
    live.agent.reply(FINDING * 5)
    live.exchange("Then pool the connections", "They are pooled.")
    assert sum(FINDING in text for text in texts(repo, "exchange")) == 1


def test_an_imported_session_goes_on_live(repo):
    live = Live(repo)
    live.agent.ask("Why is the export slow?")
    live.agent.reply(FINDING)
    import_sessions(repo.project())
    live.exchange("go ahead", "I now keep one connection for the whole export. " * 7)
    assert read.summary(repo.project(), "s1").turns == 2
    newest, _ = texts(repo, "exchange")
    assert newest.startswith("Asked: Why is the export slow?") and FINDING not in newest


def test_thanks_does_not_displace_the_finding(repo):
    live = Live(repo)
    live.send("session_start", source="startup")
    live.send("prompt", text="Why is the export slow?")
    live.send("before_tool", tool=(patch := Tool("shell", "Bash", "c1", command="./patch")))
    repo.write({"src/app.py": "pool = True\n"})
    live.send("after_tool", tool=patch)
    live.send("turn_end", text=FINDING)
    live.exchange("Perfect, thanks! That's all for today.", "You're welcome. Good night!")
    live.send("session_end")
    for (text,) in (texts(repo, kind) for kind in ("handoff", "digest", "exchange")):
        assert FINDING in text and "welcome" not in text and "thanks" not in text


def test_what_counts_as_a_nudge():
    assert all(map(is_nudge, ("ok", "Thx, makes sense", "that's all", "👍", "thank you so much")))
    assert is_nudge("Good morning, carry on where we left off yesterday")
    assert not any(map(is_nudge, ("thanks, now add tests", "what is all this?", "stop the help")))


def test_a_rule_survives_compaction_and_reaches_later_sessions(repo):
    live = Live(repo)
    answer = live.exchange(f"Add the column. {RULE}", "Added.")
    (lesson,) = repo.project().catalog.find(kinds=["lesson"])
    assert lesson.text == RULE and f"forget {lesson.id}" in answer.notices[0]
    assert RULE not in live.told("session_start", source="resume")
    live.send("before_compact")
    assert RULE in live.told("session_start", source="compact")
    later = Live(repo, session="s2")
    assert RULE in later.told("session_start", source="startup")
    assert RULE not in later.told("prompt", text="run the migrations with a dry run")
    assert RULE not in later.told("session_start", source="resume")
    assert RULE in Live(repo, session="older").told("session_start", source="resume")
    other = Live(repo, session="s3")
    assert other.told("prompt", text="make the logo bigger") == ""
    assert RULE in other.told("prompt", text="run the migrations")
    later.exchange(RULE.lower(), "Noted.")
    assert texts(repo, "lesson") == [RULE.lower()]
    forget(project := repo.project(), project.catalog.find(kinds=["lesson"])[0].id)
    later.send("session_end")
    assert texts(repo, "lesson") == []


def test_a_correction_and_a_fact_that_recurs_are_only_proposed(repo):
    fact = "The staging API listens on port 8081."
    Live(repo).exchange(f"{fact} Call it.", "Called.")
    Live(repo).exchange("No, use httpx instead of requests.", "Changed.")
    assert [p.text for p in proposals(repo.project())] == ["No, use httpx instead of requests."]
    Live(repo, session="s2").exchange(f"Check the health page. {fact}", "It is up.")
    first, _ = proposals(repo.project())
    assert (first.text, first.times, texts(repo, "lesson")) == (fact, 2, [])
    repo.sentry("promote", "approve", first.id)
    assert texts(repo, "fact") == [fact] and len(proposals(repo.project())) == 1


def test_sessions_can_be_kept_out_of_memory(repo):
    repo.git("config", "sentry.memory.sessions", "false")
    Live(repo).exchange(RULE, FINDING)
    assert texts(repo, "exchange") == texts(repo, "lesson") == []


def test_commits_are_found_as_they_are_made(repo):
    Live(repo).send("session_start", source="startup")
    repo.commit({"a.txt": "a"}, "Pool the connections of the exprot")
    assert [hit.kind for hit in recall(repo.project(), "pool connections")] == ["commit"]
    repo.git("commit", "-q", "--amend", "-m", "Pool the connections of the export")
    (hit,) = recall(repo.project(), "pool connections")
    assert hit.text.endswith("export") and hit.record.commit == repo.git("rev-parse", "HEAD")
    assert "Pool" not in repo.sentry("export", "--team").stdout
    assert repo.json("import", "--git-log")["imported"] == 1


def test_the_agent_is_told_once_of_remember_and_of_peek(repo):
    repo.sentry("init", "--agent", "claude")
    live = Live(repo)
    assert "git sentry remember" in live.told("session_start", source="startup")
    assert "remember" not in live.told("session_start", source="resume")
    repo.write({"big.py": "x = 1\n" * 20_000})

    def after_reading(name, **given):
        tool = Tool("read", "Read", input=given, reads=(str(repo / name),), output=repo.read(name))
        return live.told("after_tool", tool=tool._replace(output=tool.output[: given.get("limit")]))

    assert "peek" not in after_reading("README.md") + after_reading("big.py", limit=50)
    assert "git sentry peek" in after_reading("big.py")
    assert "peek" not in after_reading("big.py")
