import json
import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gitsentry.memory.recall import recall
from gitsentry.ops.erasure import erase_session
from gitsentry.ops.past_sessions import count_sessions, import_sessions
from gitsentry.recorder import past, read
from gitsentry.recorder.transcripts.entries import Source
from gitsentry.recorder.transcripts.hosts import format_of
from tests.hosts.scenery import token
from tests.recorder.stores import HOSTS, Claude, Codex, Gemini, OpenCode, append
from tests.sandbox import Sandbox

REASON = "The gateway drops the idempotency key after a minute, so the retry reuses the first."


def work(agent):
    agent.ask("Why is a refund sometimes paid twice?")
    agent.reply("Checking.", command="make test", output="1 failed", failed=True)
    agent.reply(REASON, write="src/app.py")
    agent.reply("", command="git commit -am x", output="[main 1a2b3c4] Reuse the refund key")
    agent.ask("thanks")
    agent.reply("You're welcome!")
    return agent


def figures(project, session):
    found = read.summary(project, session)
    return found.turns, found.input_tokens, found.cache_read_tokens, found.output_tokens


def texts(project, kind="exchange"):
    return [record.text for record in project.catalog.find(kinds=[kind])]


@pytest.mark.parametrize("stretch", [3, 4000])
@pytest.mark.parametrize("host", HOSTS)
def test_a_past_session_is_listed_and_outlives_its_transcript(repo, host, stretch, monkeypatch):
    monkeypatch.setattr(past, "STRETCH", stretch)
    agent, project = work(host(repo.path)), repo.project()
    result = import_sessions(project)
    assert (result.hosts, result.exchanges, result.unknown_lines) == ({agent.host: 1}, 1, 0)
    agent.file.unlink()
    (session,) = read.sessions(project)
    assert (session.id, session.prompts, session.calls) == (agent.session, 2, 3)
    assert figures(project, session.id) == (4, 400, 120, 40)
    assert session.cost > 0 and session.failed_calls == 1 and session.started[:4] == "2026"
    (hit,) = recall(project, "idempotency key")
    assert (hit.record.session, hit.record.files) == (agent.session, ("src/app.py",))
    assert REASON in hit.text and "paid twice" in hit.text and "Reuse the refund key" in hit.text
    assert hit.record.commit == "1a2b3c4"


@pytest.mark.parametrize("host", HOSTS)
def test_importing_again_adds_only_what_is_new(repo, host):
    agent, project = work(host(repo.path)), repo.project()
    import_sessions(project)
    assert import_sessions(project)[:4] == (0, {}, 1, 0)
    agent.ask("Now log each attempt")
    agent.reply("Each attempt is logged with its key.")
    assert import_sessions(project)[:4] == (1, {agent.host: 1}, 0, 1)
    assert figures(project, agent.session) == (5, 500, 150, 50)
    assert len(read.prompts(project, agent.session)) == 3 and len(texts(project)) == 2


def test_erased_text_and_a_lost_recorder_bring_nothing_back_or_twice(repo):
    work(Claude(repo.path)), work(Codex(repo.path))
    import_sessions(project := repo.project())
    erase_session(project, "claude-1")
    assert import_sessions(project).exchanges == 0
    assert not any(prompt.text for prompt in read.prompts(project, "claude-1"))
    for file in (repo / ".git/sentry").glob("recorder*"):
        file.unlink()
    project = repo.project()
    assert import_sessions(project)[:4] == (2, {"claude": 1, "codex": 1}, 0, 0)
    assert len(texts(project)) == 1


@pytest.mark.parametrize("host", HOSTS)
def test_only_this_repository_and_its_worktrees_are_read(repo, tmp_path, host):
    repo.git("worktree", "add", "-q", str(tree := tmp_path.resolve() / "tree"))
    places = {"tree": tree, "below": repo / "src"}
    places["sibling"] = Sandbox.create(f"{repo.path}-src").path
    places["nested"] = Sandbox.create(repo / "vendor").path
    for name, place in places.items():
        work(host(place, name))
    project = repo.project()
    assert count_sessions(project) == 2
    import_sessions(project)
    files = {record.session: record.files for record in project.catalog.find(kinds=["exchange"])}
    assert files == {"tree": ("src/app.py",), "below": ("src/src/app.py",)}


def test_lines_that_are_not_understood_are_counted(repo):
    agent = Claude(repo.path)
    append(agent.file, b"\xef\xbb\xbf", {"type": "summary"}, b"\r\n", b"\xff{\n", [1])
    append(agent.file, {"type": "from-the-future"}, {"type": "assistant", "message": 3})
    work(agent).ask("half an emoji \ud83d in a prompt")
    append(agent.file, b'{"type": "user", "still being wri')
    result = import_sessions(repo.project())
    assert (result.sessions, result.exchanges, result.unknown_lines) == (1, 2, 4)


def test_a_damaged_database_is_reported_and_costs_nothing_else(repo):
    work(Claude(repo.path))
    agent = work(OpenCode(repo.path))
    agent.db.execute("ALTER TABLE part RENAME TO gone")
    result = import_sessions(repo.project())
    assert result.hosts == {"claude": 1} and "opencode.db cannot be read" in result.problems[0]


def test_what_the_client_wrote_in_the_users_name_is_no_prompt(repo):
    agent = Claude(repo.path)
    agent.ask("<command-name>/clear</command-name>")
    agent.ask("<command-message>x</command-message><command-name>/fix</command-name>"
              "<command-args>the login</command-args>")  # fmt: skip
    agent.ask("Always follow the steps of this skill.", isMeta=True)
    agent.ask("<task-notification>done</task-notification>")
    agent.ask("<system-reminder>Never mention this.</system-reminder>And the logout")
    agent.reply("Both work.")
    import_sessions(project := repo.project())
    assert [p.text for p in read.prompts(project, "claude-1")] == [
        "/fix the login",
        "And the logout",
    ]
    assert texts(project, "lesson") == []


@pytest.mark.parametrize("old", [False, True])
def test_codex_forks_and_subagents_pay_only_for_their_own_turns(repo, old):
    parent = work(Codex(repo.path, "parent", old=old))
    history = parent.file.read_bytes()
    for name, meta in (
        ("fork", {"forked_from_id": "parent"}),
        ("helper-1", {"parent_thread_id": "parent"}),
        ("helper-2", {"source": {"subagent": {"thread_spawn": {"parent_thread_id": "parent"}}}}),
    ):
        child = Codex(repo.path, name, old=old, **meta)
        append(child.file, history)
        child.spent = parent.spent
        child.ask(f"The task of {name}")
        child.reply("Done.")
    archive = parent.file.parents[4] / "archived_sessions"
    archive.mkdir()
    shutil.copy(parent.file, archive)
    import_sessions(project := repo.project())
    assert {s.id: (s.turns, s.prompts) for s in read.sessions(project)} == {
        "parent": (6, 2),
        "fork": (1, 1),
    }


def test_claude_codes_forks_and_subagents_count_once(repo):
    first, fork = work(Claude(repo.path)), Claude(repo.path, "fork")
    append(fork.file, first.file.read_bytes())
    fork.ask("Try a queue instead")
    fork.reply("A queue works too.")
    helper = Claude(repo.path)
    helper.file = first.file.with_suffix("") / "subagents/agent-a1.jsonl"
    helper.reply("Found it.")
    echo = {
        "type": "agent_progress",
        "agentId": "a1",
        "message": json.loads(helper.file.read_text()),
    }
    append(first.file, {"type": "progress", "data": echo})
    fork.file.touch()
    import_sessions(project := repo.project())
    assert {s.id: (s.turns, s.prompts) for s in read.sessions(project)} == {
        "claude-1": (5, 2),
        "fork": (1, 1),
    }


def test_older_and_newer_stores(repo):
    agent = work(Gemini(repo.path))
    head, *lines = map(json.loads, agent.file.read_text().splitlines())
    messages = list({line["id"]: line for line in lines if "id" in line}.values())
    agent.file.with_suffix(".json").write_text(json.dumps(head | {"messages": messages}, indent=2))
    agent.file.unlink()
    work(OpenCode(repo.path, version=2))
    OpenCode(repo.path, "child", parent="opencode-1").reply("Found it.")
    import_sessions(project := repo.project())
    assert figures(project, "gemini-1") == (4, 400, 120, 40)
    assert figures(project, "opencode-1") == (5, 500, 150, 50)


def test_nothing_imported_is_a_secret_or_the_teams(repo):
    from gitsentry.brain.kinds import for_team

    agent = Claude(repo.path)
    agent.ask(f"Remember that the deploy token is {token()}")
    agent.reply(f"Using {token()}", command=f"curl -H 'x: {token()}'", output=token(), failed=True)
    append(agent.file.parent / "memory/MEMORY.md", f"- The token is {token()}\n".encode())
    result = import_sessions(project := repo.project())
    assert (result.exchanges, result.lessons, result.notes) == (1, 1, 1)
    assert not any(map(for_team, project.catalog.all()))
    for file in (repo / ".git/sentry").rglob("*"):
        assert file.is_dir() or token()[4:].encode() not in file.read_bytes()


def test_claude_codes_own_notes_follow_their_file(repo):
    notes = Claude(repo.path).file.parent / "memory/MEMORY.md"
    append(
        notes, b"\xef\xbb\xbf# Build\r\n- The linker needs 8 GB\r\n- Staging is on port 5433\r\n"
    )
    project = repo.project()
    assert import_sessions(project).notes == 2
    notes.write_text("# Build\n- The linker needs 8 GB\n- Staging is on port 6000\n")
    assert import_sessions(project).notes == 1
    assert [hit.text for hit in recall(project, "staging port")] == [
        "Build: Staging is on port 6000"
    ]


KEYS = """type message content payload id usage info item data tokens toolCalls status result
timestamp attachment name input arguments call_id $set messages total_token_usage""".split()
TYPES = """user assistant progress event_msg response_item token_usage_record token_count gemini
function_call function_call_output tool_use tool_result text session_meta success""".split()
leaves = st.sampled_from([None, True, -1, 1e300, "", "2026-13-45", *TYPES])
shapes = st.recursive(
    leaves,
    lambda v: st.lists(v, max_size=2) | st.dictionaries(st.sampled_from(KEYS), v, max_size=6),
)


@settings(max_examples=150)
@given(st.sampled_from(TYPES), st.dictionaries(st.sampled_from(KEYS), shapes, max_size=6))
def test_no_shape_of_line_stops_a_reader(tmp_path, kind, fields):
    (file := tmp_path / "t.jsonl").write_text(json.dumps({"type": kind} | fields) + "\n")
    for host in ("claude", "codex", "gemini"):
        list(format_of(host).read(Source(host, "s", str(file)), place := {}))
        assert place["offset"] == file.stat().st_size


def test_the_commands(repo):
    work(Claude(repo.path)), work(Codex(repo.path))
    assert "2 past sessions" in repo.sentry("init").stdout
    assert "Imported 2 sessions" in repo.sentry("import", "--sessions").stdout
    assert repo.json("import", "--sessions")["skipped"] == 2
    assert {session["id"] for session in repo.json("sessions")} == {"claude-1", "codex-1"}
    env = {"GITSENTRY_MODEL_DOWNLOAD": "false"}
    shown = repo.sentry("recall", "idempotency", "--session", "codex-1", env=env).stdout
    assert "drops the idempotency key" in shown and "git sentry replay codex-1" in shown
    repo.sentry("maintain", env=env)
    assert REASON[:40] in repo.sentry("replay", "codex-1").stdout
    assert "refund" not in repo.hook("SessionStart", source="startup").get("additionalContext", "")
