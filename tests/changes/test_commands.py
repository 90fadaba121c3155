"""The commands as a user types them, and what syncs."""

import json
import re

import pytest
from click.testing import CliRunner

from gitsentry.base.events import Answer, Event
from gitsentry.changes import gitai
from gitsentry.cli.main import cli
from gitsentry.hosts.steps.registry import agent_steps
from gitsentry.ops import attribution, members, sync
from gitsentry.ops.erasure import erase_session
from gitsentry.sync.keys import Key
from tests.changes.agents import Agent
from tests.changes.conftest import CODE, authors, by_hand
from tests.sandbox import Sandbox

NOTE = """\
"my file.py"
  s_0123456789abcd::t_0123456789abcd 1,3-4
  h_0123456789abcd 2
  0123456789abcdef 5
  human 6
---
""" + json.dumps(
    {
        "schema_version": "authorship/3.0.0",
        "prompts": {
            "0123456789abcdef": {"agent_id": {"tool": "cursor", "id": "old", "model": "c"}}
        },
        "sessions": {
            "s_0123456789abcd": {"agent_id": {"tool": "codex", "id": "new", "model": "g"}}
        },
    }
)


@pytest.fixture
def sentry(box, monkeypatch):
    monkeypatch.chdir(box.path)

    def run(*args, code=0):
        done = CliRunner().invoke(cli, args, catch_exceptions=False)
        assert done.exit_code == code, done.output
        return json.loads(done.stdout) if "--json" in args else done.stdout

    return run


@pytest.fixture
def story(box, ann):
    """One prompt's work on a branch, tested and committed, with a line by hand."""
    box.git("checkout", "-qb", "topic")
    ann.edit("code.py", "* 2", "* 2 + fee(value)")
    ann.end(ann.begin("Bash", command="pytest -q"), output="3 passed in 0.1s")
    ann.send("turn_end", text="Part two now includes the fee.")
    by_hand(box, "* 5", "* 55")
    return box.commit({}, "Add the fee")


def test_changes_and_save_points_say_what_led_to_them(box, ann, sentry):
    call = ann.bash("sed -i s/value/amount/ code.py")
    by_hand(box, "* 5", "* 55")
    ann.prompt("Add a file")
    ann.write("new.py", "x = 1\n")
    newest, person, oldest = sentry("changes", "--json")
    assert (oldest["session"], oldest["call"], oldest["files"]) == (ann.session, call, ["code.py"])
    assert (person["session"], person["prompt"], person["call"]) == (None, None, None)
    assert sentry("changes", "--json", "--session", "session-a") == [newest, oldest]
    assert sentry("changes", "--json", "--prompt", oldest["prompt"]) == [oldest]
    assert sentry("changes", "--json", "new.py") == [newest]
    assert re.search(r"Tidy the code\n.*sed -i s/value/amount/", sentry("changes"))
    assert [point["led_to_it"] for point in sentry("checkpoints", "--json")][:3] == [
        *("Write: new.py", "edits by hand: code.py", "sed -i s/value/amount/ code.py")
    ]
    calls = sentry("replay", "-p", "--json")["calls"]
    assert [call["change_ids"] for call in calls] == [[oldest["id"]], [newest["id"]]]
    assert "amount" in calls[0]["patch"] and "55" not in calls[0]["patch"]


def test_a_digest_lists_only_the_sessions_own_files(box, ann):
    ann.bash("echo made > made.txt")
    box.write({"mine.txt": "mine\n"})
    box.hook("SessionEnd", ann.session)
    assert box.project().catalog.find(kinds=["digest"])[0].files == ("made.txt",)


def test_revert_by_prompt_session_and_path(box, ann, sentry):
    ann.edit("code.py", "* 1", "* 11")
    ann.prompt("More")
    ann.edit("code.py", "* 3", "* 33")
    ann.write("new.py", "x = 1\n")
    assert "Would take back 2 changes" in sentry("revert", "--prompt", "last", "--dry-run")
    sentry("revert", "--prompt", "last", "--", "code.py")
    assert box.read("code.py") == CODE.replace("* 1", "* 11") and (box / "new.py").exists()
    by_hand(box, "* 11", "* 111")
    blocker = sentry("changes", "--json")[0]["id"]
    assert blocker in sentry("revert", "--session", ann.session, code=1)
    assert (box / "new.py").exists()
    sentry("revert", blocker[:6])
    sentry("revert", "--session", ann.session)
    assert box.git("status", "--porcelain") == ""


def test_a_session_is_reverted_without_what_it_only_pulled(box, ann, sentry):
    box.git("checkout", "-qb", "theirs")
    box.commit({"theirs.py": "t = 1\n"})
    box.git("checkout", "-q", "main")
    ann.bash("git merge -q theirs")
    ann.write("new.py", "x = 1\n")
    assert "only brought in commits" in sentry("revert", "--session", "last")
    assert (box / "theirs.py").exists() and not (box / "new.py").exists()


@pytest.mark.parametrize(
    ("args", "said"),
    [
        (("revert",), "say what to take back"),
        (("revert", "ffffff"), "no change 'ffffff'"),
        (("revert", "--session", "nobody"), "no session is known"),
        (("commit", "--session", "last"), "needs a message"),
        (("why", "code.py"), "names no line"),
        (("why", "code.py:999"), "has 24 lines"),
        (("blame", "../x"), "outside the repository"),
        (("summary", "nope..HEAD"), "no commit 'nope'"),
    ],
)
def test_bad_input_is_named(box, args, said):
    assert said in box.sentry(*args, code=2).stderr


def test_why_tells_the_whole_story_even_after_the_recorder_is_gone(box, story, sentry):
    found = sentry("why", "code.py:6", "--json")
    assert {key: found[key] for key in ("session", "host", "model", "prompt", "commit")} == {
        "session": "session-ann",
        "host": "claude",
        "model": "m-1",
        "prompt": "Tidy the code",
        "commit": story,
    }
    assert found["explanation"] == "Part two now includes the fee."
    assert found["tests"] == ["`pytest -q` passed (3 passed in 0.1s)"]
    assert "Part two now includes the fee." in sentry("why", "code.py:6:12")
    assert sentry("why", "code.py:18", "--json")["session"] is None
    assert [line["line"] for line in sentry("blame", "code.py", "--json") if line["session"]] == [6]
    assert re.search(r"claude session- .* 6 +return value \* 2 \+ fee", sentry("blame", "code.py"))
    sentry("maintain")
    for name in ("recorder-1.db", "changes-1.db"):
        for path in (box / ".git/sentry").glob(f"{name}*"):
            path.unlink()
    assert sentry("why", "code.py:6", "--json") == found
    erase_session(box.project(), "session-ann")
    erased = sentry("why", "code.py:6", "--json")
    assert (erased["session"], erased["prompt"], erased["explanation"]) == (
        "session-ann",
        None,
        None,
    )


def test_blame_shows_no_ignored_file_and_no_secret(box, ann, sentry):
    token = "ghp_" + "aB3dE5fG7hJ9kL1mN2pQ4rS6tU8vW0xYzC1d"
    box.write({".env": "PLAIN=private\n", "new.py": f"token = '{token}'\n"})
    assert "private" not in sentry("blame", ".env")
    assert token not in sentry("blame", "new.py")


def test_summary(box, story, sentry):
    box.sentry(
        "remember", "Fees are flat", "--kind", "decision", env={"GITSENTRY_SESSION": "session-ann"}
    )
    text = sentry("summary")
    for part in (
        "- Tidy the code",
        "- Fees are flat",
        "- `pytest -q` passed",
        "| `code.py` | 2 | 1 |",
    ):
        assert part in text
    assert sentry("summary", "main", "--json") == sentry("summary", "main...topic", "--json")


def test_a_prompt_stays_text_in_a_summary(box, ann, sentry):
    ann.prompt("Ask @octocat\n# about ![x](http://localhost/x.png) <img src=x>")
    ann.write("new.py", "x = 1\n")
    box.commit({})
    line = r"- Ask `@octocat` \# about \!\[x\](http://localhost/x.png) \<img src=x\>"
    assert line in sentry("summary", "HEAD~1").splitlines()


def test_git_ai_notes_are_read(box):
    box.commit({"my file.py": "".join(f"line {n}\n" for n in range(1, 8))})
    box.git("notes", "--ref=ai-remote/origin", "add", "-F", "-", input=NOTE)
    box.git("notes", "--ref=ai", "add", "-m", "no such note", "HEAD~1")
    box.commit({"my file.py": "first\n" + box.read("my file.py")})
    assert authors(box, "my file.py") == [
        *(("line 1", "new"), ("line 3", "new"), ("line 4", "new"), ("line 5", "old"))
    ]
    assert authors(box) == []


def test_notes_and_agent_trace_are_written_on_request(box, story, sentry):
    assert sentry("summary", "--write-notes", "--json") == {"written": [story], "kept": []}
    assert sentry("summary", "--write-notes", "--json") == {"written": [], "kept": [story]}
    text = box.git("notes", "--ref=ai", "show")
    assert re.match(r"code.py\n  s_[0-9a-f]{14}::t_[0-9a-f]{14} 6\n---\n", text)
    ((span, step),) = gitai.parse(text)["code.py"]
    assert (list(span), step.session, step.host) == ([6], "session-ann", "claude")
    record = json.loads(sentry("summary", "--agent-trace"))
    (conversation,) = record["files"][0]["conversations"]
    assert record["vcs"] == {"type": "git", "revision": story}
    assert conversation["ranges"] == [{"start_line": 6, "end_line": 6}]
    assert conversation["contributor"] == {"type": "ai", "model_id": "m-1"}


def test_status_shows_every_worktree_and_live_session(box, ann, sentry, tmp_path):
    box.git("worktree", "add", "-q", "-b", "other", tmp_path / "tree")
    bob = Agent(Sandbox(tmp_path / "tree"), "session-bob")
    bob.prompt("Add the totals")
    bob.write("totals.py", "total = 1\n")
    ann.write(str(tmp_path / "tree/reached.py"), "x = 1\n")
    ann.edit("code.py", "* 1", "* 11")
    here, there = sentry("status", "--json")["worktrees"]
    assert [(s["id"], s["goal"], s["files"]) for s in here["sessions"]] == [
        ("session-ann", "Tidy the code", ["code.py"])
    ]
    assert there["branch"] == "other"
    assert sorted(s["files"] for s in there["sessions"]) == [["reached.py"], ["totals.py"]]
    assert "Add the totals" in sentry("status")


def test_wake_mentions_a_handoff_on_another_branch(box, story, sentry):
    sentry("handoff", "-m", "Fees are half done")
    box.git("checkout", "-q", "main")
    assert "Handoffs wait on other branches: topic" in sentry("wake")
    box.git("branch", "-D", "topic")
    assert "topic" not in sentry("wake")


def test_lines_sync_to_the_team_and_prompts_only_to_my_machines(box, story, tmp_path, monkeypatch):
    remote, keys, found = str(tmp_path / "remote"), {"mine": Key(), "theirs": Key()}, {}
    monkeypatch.setenv("GITSENTRY_MODEL_NAME", "none")
    monkeypatch.setenv("GITSENTRY_SYNC_KEY", keys["mine"].secret)
    sync.init(box.project(), remote)
    team = members.add(box.project(), keys["theirs"].public, "Tess")
    for name, key in keys.items():
        box.git("clone", "-q", ".", tmp_path / name)
        monkeypatch.setenv("GITSENTRY_SYNC_KEY", key.secret)
        clone = Sandbox(tmp_path / name)
        sync.init(clone.project(), remote, trust=team.owner_fingerprint)
        found[name] = attribution.why(clone.project(), "code.py", 6).as_json()
    assert (found["mine"]["session"], found["mine"]["prompt"]) == ("session-ann", "Tidy the code")
    assert (found["theirs"]["session"], found["theirs"]["prompt"]) == ("session-ann", None)


def test_a_session_hears_once_that_its_work_was_taken_back(box, ann, bob, sentry):
    rename = ann.bash("perl -pi -e s/part_1/first/ code.py")
    bob.write("totals.py", "TOTAL = 1\n")
    sentry("revert", rename, "--dry-run")
    assert told_with_a_prompt(ann) == []
    (id,) = sentry("revert", rename, "--json")["changes"]
    assert f"reverting {id}: code.py" in sentry("changes")
    assert told_with_a_prompt(bob) == []
    (said,) = told_with_a_prompt(ann)
    assert "taken back: `perl -pi -e s/part_1/first/ code.py` in code.py" in said
    assert told_with_a_prompt(ann) == []
    sentry("revert", "--session", "session-bob")
    sentry("undo")
    assert told_with_a_prompt(bob) == []


def told_with_a_prompt(agent):
    event = Event("prompt", agent.host, agent.session, str(agent.box.path), text="Go on")
    agent_steps("prompt")["reverts"](agent.project, event, answer := Answer())
    return answer.context


def test_a_long_command_does_not_hide_the_file_that_it_changed(box, ann, sentry):
    ann.bash(f"perl -pi -e s/part_1/{'x' * 80}/ code.py")
    assert "→ code.py" in sentry("changes")
