import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gitsentry.base.errors import Refused
from gitsentry.changes.commit import commit_session
from gitsentry.changes.lines import Text
from gitsentry.changes.weave import Weave
from gitsentry.ops.restore import undo
from tests.changes.agents import Agent
from tests.changes.conftest import CODE, authors, by_hand, changes
from tests.sandbox import Sandbox


def commit(box, agent):
    changes(box)
    return commit_session(box.project(), agent.session, f"Work of {agent.session}")


def committed(box, path="code.py"):
    return box.git("show", f"HEAD:{path}") + "\n"


def append(agent, line):
    agent.write("code.py", agent.box.read("code.py") + line)


def test_each_session_commits_its_own_lines_even_side_by_side(box, ann, bob):
    append(ann, "ann = 1\n")
    append(bob, "bob = 1\n")
    box.write({"code.py": box.read("code.py") + "person = 1\n"})
    append(ann, "ann = 2\n")
    bob.edit("code.py", "    return value * 2\n", "")
    work = box.read("code.py")
    commit(box, ann)
    assert committed(box) == CODE + "ann = 1\nann = 2\n"
    commit(box, bob)
    assert committed(box) == work.replace("person = 1\n", "")
    assert box.read("code.py") == work
    assert box.git("status", "--porcelain") == " M code.py"
    assert authors(box) == [("ann = 1", "ann"), ("bob = 1", "bob"), ("ann = 2", "ann")]
    with pytest.raises(Refused, match="nothing uncommitted"):
        commit(box, ann)


def test_what_a_person_staged_stays_staged(box, ann):
    by_hand(box, "* 1", "* 11")
    box.write({"mine.txt": "mine\n"})
    box.git("add", "-A")
    ann.edit("code.py", "* 4", "* 44")
    commit(box, ann)
    assert committed(box) == CODE.replace("* 4", "* 44")
    assert box.git("status", "--porcelain") == "M  code.py\nA  mine.txt"


def test_every_kind_of_file(box, ann):
    box.commit({"run.sh": "ls\n", "gone.txt": "gone\n"})
    ann.bash(
        "printf '\\0new' > logo.bin; chmod +x run.sh; rm gone.txt; echo A=2 > .env; touch empty;"
        "ln -s run.sh link; mv code.py parts.py"
    )
    by_hand(box, "* 5", "* 55", "parts.py")
    commit(box, ann)
    assert box.git("show", "--format=", "--name-status").split("\n") == [
        *("A\tempty", "D\tgone.txt", "A\tlink", "A\tlogo.bin"),
        *("R100\tcode.py\tparts.py", "M\trun.sh"),
    ]
    assert box.git("status", "--porcelain") == " M parts.py"


def test_lines_that_changed_hands(box, ann):
    by_hand(box, "* 1", "* 1 + person")
    ann.edit("code.py", "* 1 + person", "* 1 + person + ann")
    ann.edit("code.py", "* 2", "* 2 + ann")
    by_hand(box, "* 2 + ann", "* 2 + ann + person")
    ann.edit("code.py", "* 3", "* 33")
    undo(box.project())
    ann.bash("git stash -q")
    ann.bash("git stash pop")
    commit(box, ann)
    assert committed(box) == CODE.replace("* 1", "* 1 + person + ann").replace("* 2", "* 2 + ann")


@pytest.mark.parametrize("seen", [False, True])
@pytest.mark.parametrize("branch_first", [False, True])
def test_a_line_that_stayed_on_another_branch_is_not_committed(box, ann, branch_first, seen):
    if branch_first:
        box.git("switch", "-qc", "side")
    ann.edit("code.py", "* 2", "* 2 + ann")
    if not branch_first:  # then both save points have the same HEAD
        box.git("switch", "-qc", "side")
    box.commit({})
    box.git("switch", "-q", "main")
    if seen:
        changes(box)
    by_hand(box, "* 2", "* 2 + person")
    with pytest.raises(Refused, match="nothing uncommitted" if seen else r"code\.py: HEAD moved"):
        commit(box, ann)
    assert committed(box) == CODE


def test_a_switch_that_carries_the_sessions_line_is_no_obstacle(box, ann):
    box.git("branch", "side")
    box.commit({"other.txt": "other\n"})
    ann.edit("code.py", "* 2", "* 22")
    box.git("switch", "-q", "side")
    by_hand(box, "* 5", "* 55")
    commit(box, ann)
    assert committed(box) == CODE.replace("* 2", "* 22")


def test_a_hook_that_refuses_leaves_all_as_it_was(box, ann):
    box.write({".git/hooks/pre-commit": "#!/bin/sh\ngit diff --cached --name-only >&2; exit 1\n"})
    os.chmod(box / ".git/hooks/pre-commit", 0o755)
    ann.write("new.py", "x = 1\n")
    index = (box / ".git/index").read_bytes()
    with pytest.raises(Refused, match=r"new\.py"):
        commit(box, ann)
    assert (box / ".git/index").read_bytes() == index


def test_line_ends_that_git_converts(box, ann, bob):
    box.git("config", "core.autocrlf", "true")
    box.write({"code.py": CODE.replace("\n", "\r\n")})
    ann.edit("code.py", "* 1", "* 11")
    bob.edit("code.py", "* 2", "* 22")
    commit(box, ann)
    assert box.git("show", "--format=", "--numstat") == "1\t1\tcode.py"


@given(st.lists(st.tuples(st.booleans(), st.integers(0, 30), st.booleans()), max_size=12))
def test_a_weave_gives_the_sessions_edits_alone(edits):
    start = [f"line {n}\n" for n in range(8)]
    lines, gone, own_lines = list(start), set(), set()
    weave = Weave(Text("".join(lines).encode()))
    for number, (own, place, adds) in enumerate(edits):
        if adds or not lines:
            lines.insert(place % (len(lines) + 1), new := f"new {number}\n")
            own_lines |= {new} if own else set()
        else:
            line = lines.pop(place % len(lines))
            gone |= {line} if own or line in own_lines else set()
        weave.edit(Text("".join(lines).encode()), own=own)
    result = weave.applied_to(Text("".join(start).encode())).decode().splitlines(keepends=True)
    assert sorted(result) == sorted({*start, *own_lines} - gone)
    assert [line for line in result if line in lines] == [line for line in lines if line in result]


@pytest.mark.parametrize(
    ("command", "verb"),
    [
        ("git stash", "stash"),
        ("git reset --hard", "discard"),
        ("git checkout -- .", "discard"),
        ("cd src && git restore ../code.py", "discard"),
        ("git commit -am x", "commit"),
        ("git add -A && git commit -m x", "commit"),
        ("rm *.py", "delete"),
        ("echo > code.py", "overwrite"),
        ("git stash list; git stash pop", None),
        ("git stash push -- README.md", None),
        ("git add README.md && git commit -m code.py", None),
        ("git restore --staged code.py", None),
        ("git clean -fd", None),
        ("git checkout main", None),
        ("echo x >> code.py", None),
    ],
)
def test_an_agent_is_told_once_of_another_sessions_work(box, ann, bob, command, verb):
    ann.edit("code.py", "* 2", "* 22")
    for _ in range(2):
        bob.bash(command, lambda: None)
    assert len(bob.told) == bool(verb)
    assert all(f"would {verb} uncommitted work" in t and ann.session in t for t in bob.told)


def test_only_the_other_sessions_own_lines_count(box, ann, bob):
    ann.edit("code.py", "* 2", "* 22")
    bob.edit("code.py", "* 3", "* 33")
    assert bob.told == []
    bob.write("code.py", CODE)
    assert "overwrite" in bob.told[0] and "code.py" in bob.told[0]


@pytest.mark.parametrize("over", ["committed", "ended"])
def test_nothing_is_said_of_work_that_is_committed_or_a_session_that_ended(box, ann, bob, over):
    ann.edit("code.py", "* 2", "* 22")
    box.commit({}) if over == "committed" else ann.send("session_end")
    bob.write("code.py", CODE)
    bob.bash("git reset --hard")
    assert bob.told == []


@pytest.mark.parametrize("shell", [False, True])
def test_an_agent_is_told_of_the_same_lines_in_another_worktree(box, ann, tmp_path, shell):
    box.git("worktree", "add", "-q", tmp_path / "tree")
    bob = Agent(Sandbox(tmp_path / "tree"), "session-bob")
    ann.edit("code.py", "* 2", "* 22")
    box.commit({})
    for old, new, count in (("* 5", "* 55", 0), ("* 2", "* 23", 1), ("* 23", "* 24", 1)):
        bob.bash(f"sed -i 's/\\{old}/{new}/' code.py") if shell else bob.edit("code.py", old, new)
        assert len(bob.told) == count
    assert ann.session in bob.told[0] and str(box.path) in bob.told[0]
