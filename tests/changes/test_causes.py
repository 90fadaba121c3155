import time

import pytest

from gitsentry.base.tools import translate
from gitsentry.changes import calls
from gitsentry.changes.intent import intent_of
from gitsentry.ops.restore import undo
from tests.changes.conftest import authors, by_hand, changes


def causes(box):
    return [(c.cause, c.session.removeprefix("session-"), c.paths) for c in changes(box)]


def test_each_difference_has_one_cause(box, ann):
    call = ann.bash("sed -i s/value/amount/ code.py")
    box.write({"notes.txt": "mine\n"})
    ann.prompt()
    ann.write("new.py", "x = 1\n")
    undo(box.project())
    assert causes(box) == [
        ("call", "ann", ["code.py"]),
        ("person", "", ["notes.txt"]),
        ("call", "ann", ["new.py"]),
        ("restore", "", ["new.py"]),
    ]
    first, _, second, _ = changes(box)
    assert first.step.call == call
    assert "" != first.step.prompt != second.step.prompt != ""


def test_a_file_that_an_edit_does_not_name_is_a_persons(box, ann):
    tool = ann.begin("Write", file_path="new.py", content="x = 1\n")
    box.write({"new.py": "x = 1\n", "README.md": "# Mine\n"})
    ann.end(tool)
    assert causes(box) == [("person", "", ["README.md"]), ("call", "ann", ["new.py"])]


@pytest.mark.parametrize("reported", [True, False])
def test_a_person_types_in_the_file_that_is_being_edited(box, ann, reported):
    tool = ann.begin("Edit", file_path="code.py", old_string="* 2", new_string="* 2 + agent")
    by_hand(box, "* 2\n", "* 2 + agent\n    typed_by_hand()\n")
    by_hand(box, "* 5", "* 5 + person")
    if reported:
        ann.end(tool)
    assert causes(box) == [("person", "", ["code.py"]), ("call", "ann", ["code.py"])]
    assert authors(box) == [("return value * 2 + agent", "ann")]


def test_a_call_that_was_declined_gets_no_credit(box, ann):
    ann.begin("Bash", command="python rewrite.py")
    by_hand(box, "* 2", "* 22")
    ann.prompt("No, I did it myself")
    assert causes(box) == [("unknown", "", ["code.py"])]
    assert authors(box) == []


def test_what_changed_while_a_call_waited_for_approval_is_a_persons(box, ann, monkeypatch):
    monkeypatch.setattr(calls, "_WAITED", 0.01)
    tool = ann.begin("Bash", command="python rewrite.py")
    by_hand(box, "* 2", "* 22")
    time.sleep(0.5)
    started = time.time()
    box.write({"made.py": "x = 1\n"})
    ann.end(tool, duration_ms=(time.time() - started) * 1000 + 200)
    assert causes(box) == [("person", "", ["code.py"]), ("call", "ann", ["made.py"])]


def test_parallel_commands_of_two_sessions_are_not_guessed(box, ann, bob):
    first, second = ann.begin("Bash", command="make a"), bob.begin("Bash", command="make b")
    box.write({"made.py": "x = 1\n"})
    ann.end(first)
    bob.end(second)
    (change,) = changes(box)
    assert (change.cause, change.suspects) == ("unknown", ("session-ann", "session-bob"))
    assert change.as_json()["uncertain"] and change.as_json()["session"] is None
    assert authors(box, "made.py") == []


def test_parallel_calls_that_name_their_files_are_told_apart(box, ann, bob):
    first = ann.begin("Write", file_path="a.py", content="a = 1\n")
    second = bob.begin("Bash", command="echo 'b = 1' > b.py")
    box.write({"a.py": "a = 1\n", "b.py": "b = 1\n"})
    ann.end(first)
    bob.end(second)
    assert causes(box) == [("call", "ann", ["a.py"]), ("call", "bob", ["b.py"])]


def test_parallel_commands_of_one_session_leave_only_the_call_open(box, ann):
    first, second = ann.begin("Bash", command="make a"), ann.begin("Bash", command="make b")
    box.write({"made.py": "x = 1\n"})
    ann.end(first)
    ann.end(second)
    found = changes(box)[0].as_json()
    assert (found["session"], found["call"], found["uncertain"]) == ("session-ann", None, True)


def test_a_background_job_makes_later_changes_uncertain_until_its_session_ends(box, ann):
    ann.end(ann.begin("Bash", command="npm run watch", run_in_background=True))
    box.write({"late.py": "x = 1\n"})
    ann.write("own.py", "y = 1\n")
    ann.send("session_end")
    box.write({"mine.py": "z = 1\n"})
    assert causes(box) == [
        ("unknown", "", ["late.py"]),
        ("call", "ann", ["own.py"]),
        ("person", "", ["mine.py"]),
    ]


def test_a_source_file_that_changes_during_a_test_run_is_not_the_agents(box, ann):
    ann.bash("python -m pytest -q | tail -5", lambda: by_hand(box, "* 2", "* 22"))
    assert causes(box) == [("unknown", "", ["code.py"])]


def test_a_log_that_grows_is_no_change(box, ann):
    box.write({"server.log": "one\n"})
    ann.bash("echo two >> server.log")
    assert [change for change in changes(box) if change.step] == []


@pytest.mark.parametrize(
    ("command", "named", "other"),
    [
        ("echo x > a.py", {"a.py": "typed"}, None),
        ("cat > a.py <<'EOF'\nx = 1\nEOF", {"a.py": "typed"}, None),
        ("cd src && sed -i s/a/b/ app.py", {"src/app.py": "typed"}, None),
        ("sed -i s/a/b/ src/*.py", {}, "generated"),
        ("grep -rl a . | xargs sed -i s/a/b/", {}, "generated"),
        ("python gen.py > out.py", {"out.py": "generated", "gen.py": "generated"}, "generated"),
        ("cat a.py >> b.py", {"b.py": "moved"}, None),
        ("git show main:a.py > b.py", {"b.py": "moved"}, None),
        ("curl -o lib.js http://localhost/lib.js", {"lib.js": "moved"}, "moved"),
        ("cp a.py b.py && sed -i s/a/b/ b.py", {"b.py": "moved"}, "moved"),
        ("mv a.py b.py && sed -i s/a/b/ b.py", {"b.py": "typed"}, "moved"),
        ("npx prettier --write .", {}, "moved"),
        ("uv run ruff format", {}, "moved"),
        ("npm run lint:fix", {}, "moved"),
        ("make && cp -r /tmp/vendor .", {"vendor": "moved"}, "moved"),
        ("make && git checkout -b topic", {}, "generated"),
        ("make && git stash pop", {}, "fetched"),
        ("bash -c 'git -C . pull'", {}, "fetched"),
        ("gh pr checkout 7", {}, "fetched"),
        ("git apply fix.diff", {}, "moved"),
        ("git apply <<'EOF'\n+x\nEOF", {}, "generated"),
    ],
)
def test_what_a_command_says_of_its_lines(repo, command, named, other):
    tool = translate("Bash", {"command": command}, str(repo.path))
    intent = intent_of(repo.project().repo, tool, str(repo.path))
    assert (intent.named, intent.other) == (named, other)
