import os
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gitsentry.base import clock
from gitsentry.base.errors import SentryError
from gitsentry.brain.record import Record
from gitsentry.continuity.handoff import render
from gitsentry.continuity.handoff.document import Handoff
from gitsentry.continuity.handoff.write import write_handoff
from gitsentry.ops import handoff as api
from gitsentry.recorder import evidence
from gitsentry.recorder.model import Call, Prompt
from tests.sandbox import Sandbox
from tests.session.agent import Agent

GOAL = "Make refunds idempotent in the payment service"


def work(repo, session="s1", goal=GOAL, files=3):
    agent = Agent(repo, session)
    agent.start(goal)
    for n in range(files):
        agent.write(f"{session}/file{n}.py")
    return agent


def next_session(repo, name="next"):
    return Agent(repo, name).start()


def records(repo, kind):
    return repo.project().catalog.find(kinds=[kind])


def dead_pid():
    with subprocess.Popen([sys.executable, "-c", ""]) as child:
        return str(child.pid)


def test_a_session_that_leaves_no_note_still_hands_over_everything(repo):
    agent = Agent(repo)
    agent.start("hi")
    agent.send("UserPromptSubmit", prompt=GOAL)
    todos = [("Add the key", "completed"), ("Retry on timeout", "in_progress")]
    agent.call("TodoWrite", {"todos": [{"content": c, "status": s} for c, s in todos]})
    agent.write("pay/key.py")
    repo.commit({}, "Add an idempotency key")
    agent.bash("pip install left-pad", "ERROR: No matching distribution", failed=True)
    agent.bash("make lint", "E501", failed=True)
    agent.bash("make lint")
    agent.bash("grep -r nothing .", failed=True)
    repo.project().ledger.append(Record("decision", "Keys live in Redis", session="s1"))
    agent.write("pay/refund.py")
    agent.bash("pytest -q", "FAILED t.py::test_twice\n1 failed, 4 passed in 1s", failed=True)
    agent.send("UserPromptSubmit", prompt="ok, continue")
    agent.end("The retry path still charges twice.")

    told = next_session(repo)
    for part in (
        f"Goal: {GOAL}",
        "Open tasks: Retry on timeout (in progress)\n",
        "`pytest -q` failed (1 failed, 4 passed in 1s; FAILED t.py::test_twice)",
        "Uncommitted: pay/refund.py",
        "Tried and failed: `pip install left-pad` (ERROR: No matching distribution)\n",
        "Keys live in Redis",
        "still charges twice",
        "Add an idempotency key",
    ):
        assert part in told
    assert "Since then" not in told and "Latest request" not in told
    (handoff,) = api.show(repo.project())
    (repo / "pay/refund.py").unlink()
    assert f"git sentry diff {handoff['savepoint']}" in next_session(repo)
    repo.sentry("restore", handoff["savepoint"])
    assert repo.read("pay/refund.py") == "x\n"


@pytest.mark.parametrize("level", "15")
def test_a_note_is_delivered_at_every_level(repo, monkeypatch, level):
    monkeypatch.setenv("GITSENTRY_LEVEL", level)
    repo.write({"draft.txt": "x"})
    made = repo.json("handoff", "-m", "Half way through", "--next", "Wire the form")
    assert "Half way through" in made["prompt"] and made["branch"] == "main"
    told = repo.hook("SessionStart", source="startup")["additionalContext"]
    for part in ("Half way through", "Wire the form", "draft.txt", made["commit"][:7]):
        assert part in told


def test_level_one_writes_none_by_itself(repo, monkeypatch):
    monkeypatch.setenv("GITSENTRY_LEVEL", "1")
    work(repo).end()
    assert not records(repo, "handoff")


def test_before_the_first_commit(empty):
    work(empty).end()
    assert "before the first commit" in next_session(empty)
    empty.commit({}, "First")
    assert 'Since then: 1 new commit ("First")' in next_session(empty)


def test_what_changed_since_is_said(repo):
    repo.commit({"a": "1"}, "Second")
    work(repo, files=1).end()
    repo.git("reset", "-q", "--hard", "HEAD~")
    repo.commit({}, "Someone else's")
    repo.write({"new.py": ""})
    since = next_session(repo).partition("Since then: ")[2]
    assert since.startswith("1 commit left the branch")
    assert since.endswith('1 new commit ("Someone else\'s"); changed: new.py')


def test_delivery_goes_by_branch_and_worktree(repo, tmp_path):
    repo.git("worktree", "add", "-q", "--detach", tmp_path / "linked")
    linked = Sandbox((tmp_path / "linked").resolve())
    write_handoff(repo.project(), message="for main")
    write_handoff(linked.project(), message="for the linked tree")
    assert "for the linked tree" in (told := next_session(linked)) and "for main" not in told
    assert "for main" in (told := next_session(repo)) and "linked tree" not in told
    repo.git("switch", "-q", "--detach")
    assert "wait on other branches: main" in (told := next_session(repo)) and "for main" not in told
    repo.git("switch", "-q", "main")
    write_handoff(repo.project(), message="for main again")
    repo.git("switch", "-qc", "topic")
    assert "main has a handoff" in (told := next_session(repo)) and "for main" not in told


def test_parallel_sessions_both_reach_the_next(repo):
    one, two = Agent(repo, "a"), Agent(repo, "b")
    one.start("Translate the settings page")
    two.start("Speed up the importer")
    one.write("a.py"), two.write("b.py")
    one.end(), two.end()
    assert "Translate" in (told := next_session(repo)) and "importer" in told


def test_trivial_and_small_sessions_do_not_bury_a_real_one(repo):
    work(repo, files=8).end()
    for n in range(4):
        idle = Agent(repo, f"idle{n}")
        idle.start("What does the readme say?")
        idle.read("README.md"), idle.bash("git status")
        idle.end("It says Demo.")
    assert len(records(repo, "handoff")) == 1
    work(repo, "small", "Fix a typo in the readme", files=1).end()
    assert GOAL in (told := next_session(repo)) and "typo" in told
    work(repo, "big", "Move the ledger to Postgres", files=5).end()
    assert GOAL not in (told := next_session(repo, "last")) and "Postgres" in told


def test_a_note_survives_the_end_of_its_session_and_is_answered_by_a_note(repo):
    agent = work(repo)
    write_handoff(repo.project(), session="s1", message="Redis was ruled out")
    agent.write("later.py")
    agent.end()
    told = next_session(repo)
    assert "worked on after this): Redis was ruled out" in told and told.count("Handoff (") == 1
    work(repo, "s2", "continue").end()
    assert "Redis" in next_session(repo)
    assert api.show(repo.project())[0]["goal"] == GOAL
    write_handoff(repo.project(), session="s2", message="Only docs remain")
    assert "Redis" not in next_session(repo, "last")


def test_a_person_gets_the_facts_of_the_session_that_just_ended(repo):
    work(repo).end()
    assert api.handoff(repo.project(), "Ask Sam first")["goal"] == GOAL
    told = next_session(repo)
    assert "Ask Sam first" in told and told.count("Handoff (") == 1


def test_done_and_forgotten_handoffs_are_not_delivered(repo):
    agent = work(repo)
    api.handoff(repo.project(), "All but the docs", session="s1")
    assert len(api.done(repo.project(), session="s1")) == 1
    agent.end()
    assert not next_session(repo)
    id = write_handoff(repo.project(), message="oops").id
    repo.project().ledger.append(Record("retraction", "", data={"ids": [id]}))
    assert not next_session(repo)


def test_a_killed_session_is_rebuilt_once_on_the_branch_it_was_on(repo, monkeypatch):
    monkeypatch.setenv("CLAUDE_PID", dead_pid())
    work(repo)
    monkeypatch.setenv("GIT_COMMITTER_DATE", f"{int(clock.epoch(clock.iso())) + 5} +0000")
    repo.git("switch", "-qc", "other")
    assert GOAL not in next_session(repo)
    repo.git("switch", "-q", "main")
    assert GOAL in (told := next_session(repo, "again")) and "was cut off)" in told
    assert len(records(repo, "handoff")) == len(records(repo, "digest")) == 1


def test_a_running_session_is_not_taken_for_a_crashed_one(repo, monkeypatch):
    monkeypatch.setenv("CLAUDE_PID", str(os.getpid()))
    work(repo)
    monkeypatch.setenv("CLAUDE_PID", str(os.getppid()))
    assert "Another session is at work" in next_session(repo)
    assert not records(repo, "handoff")


def test_compaction_returns_the_sessions_own_handoff_and_resuming_repeats_nothing(repo):
    write_handoff(repo.project(), message="the plan it was given")
    agent = work(repo)
    write_handoff(repo.project(), session="beside", message="someone else's")
    agent.send("PreCompact", trigger="auto")
    assert GOAL in (told := agent.start(source="compact")) and "someone else" not in told
    assert "the plan it was given" in told
    agent.end()
    assert "someone else" in (told := agent.start(source="resume")) and GOAL not in told
    assert not agent.start(source="resume")


def test_a_persons_note_does_not_replace_a_running_agents(repo):
    work(repo)
    write_handoff(repo.project(), session="s1", message="by the agent")
    write_handoff(repo.project(), message="by a person")
    assert [h["summary"] for h in api.show(repo.project())] == ["by a person", "by the agent"]


def test_a_handoff_under_an_id_from_before_clear_goes_to_the_new_session(repo, monkeypatch):
    monkeypatch.setenv("CLAUDE_PID", str(os.getpid()))
    work(repo).end()
    work(repo, "cleared", "Rewrite the importer")
    assert api.handoff(repo.project(), "x", session="s1")["goal"] == "Rewrite the importer"


def test_a_digest_makes_the_session_searchable(repo):
    agent = work(repo)
    agent.send("UserPromptSubmit", prompt="Also look at the flaky zeppelin test")
    agent.end("Both are fixed.")
    agent.start("And rename the module", source="resume")
    agent.end()
    new, old = records(repo, "digest")
    assert new.data["supersedes"] == [old.id] and "s1/file0.py" in new.files
    assert "zeppelin" in new.text and "rename the module" in new.text


def test_claudes_task_tools_and_the_tasks_file(repo):
    repo.write({"TASKS.md": "## Now\n- [x] old\n- [ ] from the file\n## Later\n- [ ] someday\n"})
    assert api.handoff(repo.project())["tasks"] == ("from the file",)
    agent = work(repo)
    for id in "12":
        agent.call("TaskCreate", {"subject": f"task {id}"}, {"task": {"id": id}})
    agent.call("TaskUpdate", {"taskId": "1", "status": "completed"})
    assert api.handoff(repo.project(), session="s1")["tasks"] == ("task 2",)


def test_no_secret_is_stored_or_shown(repo):
    token = "ghp_" + "aB3dE5gH7jK9mN1pQ4sT6vW8yZ0cF2iL5oR7"
    agent = work(repo, goal=f"Deploy with {token} to staging")
    agent.call("TodoWrite", {"todos": [{"content": f"rotate {token}", "status": "pending"}]})
    agent.bash(f"deploy --key {token}", f"error: bad {token}", failed=True)
    made = api.handoff(repo.project(), f"used {token}", [token], session="s1")
    agent.end()
    stored = repr(list(repo.project().catalog.all()))
    assert token[4:20] not in repr(made) + stored + next_session(repo)


def test_an_oversized_note_is_refused(repo):
    with pytest.raises(SentryError, match="limit"):
        write_handoff(repo.project(), message="x" * 30_000)


@pytest.mark.parametrize(
    ("command", "output", "failed", "verdict"),
    [
        ("uv run pytest -x", "== 12 passed in 1.0s ==", False, "passed (12 passed in 1.0s)"),
        ("pytest | tail -1", "2 failed, 3 passed", False, "failed (2 failed, 3 passed)"),
        ("cd web && CI=1 npm test", "Tests: 0 failed, 9 passed", False, "passed"),
        ("go test ./...", "--- FAIL: TestX\nFAIL\tpkg", True, "--- FAIL: TestX"),
        ("cargo test > log | true", "", False, "result unknown"),
        ("python -m unittest", "ModuleNotFoundError: yaml", True, "ModuleNotFoundError"),
        ("pip install pytest", "", False, None),
        ("git commit -m 'fix; pytest passes'", "", False, None),
    ],
)
def test_last_test(command, output, failed, verdict):
    said = evidence.last_test([Call("", "", "Bash", command=command, output=output, failed=failed)])
    assert verdict in said if verdict else not said


def test_a_pasted_continuation_prompt_gives_back_its_goal():
    pasted = render.continuation_prompt(Handoff(goal=GOAL, summary="x"))
    assert evidence.requests([Prompt("", t) for t in ("/compact", pasted, "yes")]) == [GOAL]


words = st.text("ab \n", max_size=900)


@given(words, words, st.lists(words, max_size=6), st.integers(500, 2000))
def test_a_brief_keeps_to_its_room(summary, goal, steps, room):
    handoff = Handoff(
        "a" * 12, clock.iso(), summary=summary, goal=goal, remaining=steps, tasks=steps
    )
    assert len(render.brief(handoff, "changed: x", room)) <= room


def test_an_older_handoff_names_only_files_that_are_news(repo):
    first, second = Agent(repo, "one"), Agent(repo, "two")
    first.start("Add the refund endpoint")
    second.start("Document the refund endpoint")
    for name in ("committed.py", "still.py", "gone.py"):
        first.write(name)
    first.end()
    (repo / "gone.py").unlink()
    repo.git("add", "committed.py")
    repo.git("commit", "-qm", "Part")
    second.write("doc.md")
    second.end()
    told = next_session(repo).splitlines()
    assert [line.strip() for line in told if "Uncommitted" in line] == [
        "Uncommitted: doc.md, still.py",
        "Uncommitted: gone.py",
    ]


def test_a_session_is_not_credited_with_the_commit_of_another(repo):
    one, two = work(repo, "one", files=1), work(repo, "two", "Document the scopes", files=1)
    repo.commit({}, "Scope note")
    two.bash('git commit -qam "Scope note"')
    repo.commit({"mine.txt": "x"}, "By hand")
    one.end()
    two.end()
    for kind in ("handoff", "digest"):
        texts = {record.session: record.text for record in reversed(records(repo, kind))}
        assert "By hand" in texts["one"] and "Scope note" not in texts["one"]
        assert "Scope note" in texts["two"]
