import pytest

from gitsentry.base.errors import SentryError
from gitsentry.brain.record import Record
from gitsentry.changes.blame import blame
from gitsentry.changes.maintenance import maintain
from gitsentry.changes.settle import settle
from gitsentry.ops.restore import undo
from gitsentry.savepoints import points
from gitsentry.savepoints.checkpoint import checkpoint
from tests.changes.agents import Agent
from tests.changes.conftest import CODE, authors, by_hand
from tests.changes.histories import History
from tests.sandbox import Sandbox

HELPER = """\
def helper(first, second):
    total = first + second
    return total / limit(first)
"""
ANNS = [(line.strip(), "ann") for line in HELPER.splitlines()]


def add_helper(agent):
    agent.edit("code.py", "def part_3", HELPER + "def part_3")


@pytest.mark.parametrize("seed", [1, 2])
def test_seeded_histories(tmp_path, seed):
    history = History(tmp_path, seed)
    history.play(3)
    found = history.score()
    assert found["by agents"] > 20
    assert found["wrong"] == 0 and found["right"] >= 0.99 * found["lines"]


def test_a_persons_edit_of_an_agents_line_makes_it_theirs(box, ann):
    add_helper(ann)
    by_hand(box, "first + second", "first - second")
    assert authors(box) == [ANNS[0], ANNS[2]]
    box.commit({})
    assert authors(box) == [ANNS[0], ANNS[2]]


def test_rewriting_a_whole_file_earns_only_the_new_lines(box, ann):
    ann.write("code.py", CODE + "extra = 1\n")
    assert authors(box) == [("extra = 1", "ann")]


@pytest.mark.parametrize("committed", [False, True])
def test_a_line_that_a_person_types_again_is_theirs(box, ann, committed):
    ann.edit("code.py", "* 2\n", "* 2\n    check_the_total(value)\n")
    if committed:
        box.commit({})
    by_hand(box, "    check_the_total(value)\n", "")
    box.commit({}) if committed else None
    checkpoint(box.project(), reason="manual")
    by_hand(box, "* 2\n", "* 2\n    check_the_total(value)\n")
    assert authors(box) == []
    box.commit({})
    assert authors(box) == []


def test_after_an_undo_the_same_line_belongs_to_whoever_writes_it(box, ann, bob):
    ann.bash("make", lambda: by_hand(box, "* 2", "* 22"))
    undo(box.project())
    bob.bash("make", lambda: by_hand(box, "* 2", "* 22"))
    assert authors(box) == [("return value * 22", "bob")]
    undo(box.project())
    by_hand(box, "* 2\n", "* 22\n")
    assert authors(box) == []


def test_a_persons_copy_of_an_agents_lines_is_not_the_agents(box, ann):
    add_helper(ann)
    box.commit({})
    box.commit({"code.py": box.read("code.py") + HELPER})
    assert authors(box) == ANNS


@pytest.mark.parametrize(
    "command",
    [
        "git merge -q theirs",
        "git cherry-pick -n theirs",
        "git checkout theirs -- code.py",
        "git show theirs:code.py > code.py",
        "git diff HEAD theirs | git apply",
        "sh -c 'eval \"$(cat .git/script)\"'",
    ],
)
def test_lines_that_an_agent_only_fetched_are_not_its_own(box, ann, command):
    box.git("checkout", "-qb", "theirs")
    box.commit({"code.py": CODE + HELPER})
    box.git("checkout", "-q", "main")
    box.write({".git/script": "git merge -q theirs"})
    ann.bash(command)
    assert HELPER in box.read("code.py")
    assert authors(box) == []


@pytest.mark.parametrize("command", ["cp code.py b.py", "mv code.py b.py", "cat code.py > b.py"])
def test_lines_that_an_agent_only_moved_are_not_its_own(box, ann, command):
    ann.bash(command)
    assert authors(box, "b.py") == []


def test_a_stash_keeps_whose_lines_they_were(box, ann, bob):
    add_helper(ann)
    by_hand(box, "* 6", "* 66")
    bob.bash("git stash")
    bob.edit("code.py", "* 1", "* 11")
    box.commit({})
    bob.bash("git stash pop")
    assert authors(box) == [("return value * 11", "bob"), *ANNS]


@pytest.mark.parametrize("who", ["person", "black .", "./tidy.sh"])
@pytest.mark.parametrize("committed", [False, True])
def test_a_formatter_changes_no_author(box, ann, bob, who, committed):
    ann.edit("code.py", "value * 2", "call(value, 'two')")
    if committed:
        box.commit({})

    def reformat():
        by_hand(box, "call(value, 'two')", 'call(\n        value,\n        "two",\n    )')
        by_hand(box, "def part_4(value):", "def part_4(\n    value,\n):")
        by_hand(box, "    ", "\t")

    reformat() if who == "person" else bob.bash(who, reformat)
    expected = [(line, "ann") for line in ("return call(", "value,", '"two",', ")")]
    assert authors(box) == expected
    box.commit({})
    assert authors(box) == expected


def test_lines_keep_their_author_when_cut_and_pasted_into_another_file(box, ann, bob):
    add_helper(ann)
    box.commit({})
    bob.edit("code.py", HELPER, "")
    bob.write("helpers.py", f"import limits\n{HELPER}")
    box.commit({})
    assert authors(box, "helpers.py") == [("import limits", "bob"), *ANNS]


def test_a_squash_on_the_server_is_seen_through_from_another_clone(box, ann, tmp_path):
    box.git("checkout", "-qb", "topic")
    add_helper(ann)
    box.commit({})
    ann.bash("git mv code.py parts.py")
    by_hand(box, "first + second", "first - second", "parts.py")
    box.commit({})
    settle(box.project())
    box.git("clone", "-qb", "main", ".", tmp_path / "server")
    server = Sandbox(tmp_path / "server")
    server.commit({"code.py": "import os\n" + CODE})
    server.git("merge", "--squash", "origin/topic")
    server.git("commit", "-qm", "Add a helper (#1)")
    box.git("clone", "-q", "--no-local", server.path, tmp_path / "other")
    other = Sandbox(tmp_path / "other")
    other.project().ledger.extend(reversed(box.project().catalog.find(kinds=["lines"])))
    assert authors(other, "parts.py") == [ANNS[0], ANNS[2]]


def test_work_in_a_worktree_that_was_removed_since(box, tmp_path):
    box.git("worktree", "add", "-q", "-b", "topic", tmp_path / "tree")
    tree = Sandbox(tmp_path / "tree")
    add_helper(Agent(tree, "session-ann"))
    tree.commit({})
    box.git("worktree", "remove", tree.path)
    box.git("merge", "-q", "topic")
    assert authors(box) == ANNS


@pytest.mark.parametrize(
    "setting", ["core.autocrlf true", "core.logAllRefUpdates false", "sha256", "color.ui always"]
)
def test_other_kinds_of_repository(tmp_path, setting):
    box = Sandbox.create(tmp_path / "r", *["--object-format=sha256"] * (setting == "sha256"))
    if setting != "sha256":
        box.git("config", *setting.split())
    end = "\r\n" if "crlf" in setting else "\n"
    name = 'dir/na me "é".py'
    box.commit({name: "\ufeff" + CODE.replace("\n", end)})
    Agent(box, "session-ann").edit(name, "def part_3", HELPER.replace("\n", end) + "def part_3")
    assert authors(box, name) == ANNS
    box.commit({})
    assert authors(box, name) == ANNS


def test_upkeep_during_a_call_claims_older_commits_before_thinning(box, ann):
    add_helper(ann)
    by_hand(box, "* 6", "* 66")
    box.commit({})
    ann.edit("code.py", "* 1", "* 11")
    ann.begin("Bash", command="make")
    project = box.project()
    maintain(project)
    assert len(project.catalog.find(kinds=["lines"])) == 1
    with project.store.lock():
        points.delete(project, points.list_points(project)[1:])
    project.store.collect()
    assert authors(box) == [("return value * 11", "ann"), *ANNS]


def test_before_the_first_commit(empty):
    Agent(empty, "session-ann").write("code.py", HELPER)
    assert authors(empty) == ANNS
    empty.commit({})
    assert authors(empty) == ANNS


def test_a_claim_that_does_not_fit_together_is_ignored(box):
    head = box.git("rev-parse", "HEAD")
    good = {"v": 1, "time": 0, "length": 24, "hunks": [], "keys": "", "origins": []}
    good |= {"steps": [["s", "", "", "", "", "", "", "", "c"]]}
    for bad in ({"origins": [[1, 10**9, 0]]}, {"steps": 3}, {"keys": "zz"}, {"hunks": [[1]]}):
        box.project().ledger.append(
            Record("lines", "", commit=head, key="code.py", data=good | bad)
        )
    assert authors(box) == []


@pytest.mark.parametrize(("path", "said"), [("no", "no file"), ("src", "folder"), ("b", "binary")])
def test_what_has_no_lines(box, path, said):
    box.write({"b": b"\0\1"})
    with pytest.raises(SentryError, match=said):
        blame(box.project(), path)
