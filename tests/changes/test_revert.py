import os

import pytest

from gitsentry.base.errors import Refused
from gitsentry.changes.revert import revert
from gitsentry.ops.restore import undo
from gitsentry.savepoints import points
from tests.changes.conftest import CODE, by_hand, changes
from tests.changes.reverts import disagreements


def take_back(box, chosen, *paths, **options):
    return revert(box.project(), chosen[::-1], paths, **options)


def test_one_step_goes_and_all_later_work_stays(box, ann, bob):
    ann.bash("sed -i 's/\\* 2/* oops/' code.py src/app.py")
    ann.edit("code.py", "* 4", "* 44")
    bob.edit("code.py", "* 5", "* 55")
    by_hand(box, "* 1", "* 11")
    before = box.read("code.py")
    first = changes(box)[:1]
    assert take_back(box, first, dry_run=True).written == ["code.py"]
    assert box.read("code.py") == before
    assert take_back(box, first).saved
    assert box.read("code.py") == before.replace("oops", "2")
    assert take_back(box, first).saved is None
    undo(box.project())
    assert box.read("code.py") == before


def test_every_kind_of_file(box, ann):
    box.commit({"logo.bin": b"\0old", "run.sh": "ls\n", "gone.txt": "gone\n"})
    box.write({".env": "A=1\n", "key.db": "private\n"})
    os.chmod(box / "key.db", 0o600)
    ann.bash(
        "printf '\\0new' > logo.bin; chmod +x run.sh; rm gone.txt key.db; echo A=2 > .env;"
        "mkdir d; echo new > d/new.txt; ln -s run.sh link; git mv code.py parts.py"
    )
    by_hand(box, "* 5", "* 55", "parts.py")
    box.commit({})
    head = box.git("rev-parse", "HEAD")
    result = take_back(box, [change for change in changes(box) if change.step])
    assert result.removed == ["d/new.txt", "link", "parts.py"]
    assert box.read("code.py") == CODE.replace("* 5", "* 55")
    assert [box.read(n) for n in ("logo.bin", "gone.txt", ".env")] == ["\0old", "gone\n", "A=1\n"]
    assert not os.access(box / "run.sh", os.X_OK)
    assert os.stat(box / "key.db").st_mode & 0o777 == 0o600
    assert box.git("rev-parse", "HEAD") == head


def test_a_session_goes_from_between_other_peoples_edits(box, ann, bob):
    ann.edit("code.py", "* 1", "* 11")
    bob.edit("code.py", "* 2", "* 22")
    ann.edit("code.py", "* 11", "* 111")
    ann.write("new.py", "x = 1\n")
    box.git("mv", "code.py", "parts.py")
    ann.edit("parts.py", "* 3", "* 33")
    own = [change for change in changes(box) if change.session == ann.session]
    take_back(box, own, "new.py")
    assert "* 111" in box.read("parts.py") and not (box / "new.py").exists()
    take_back(box, own)
    assert box.read("parts.py") == CODE.replace("* 2", "* 22")


def test_a_persons_lines_stay_though_they_were_typed_during_the_call(box, ann):
    tool = ann.begin("Edit", file_path="code.py", old_string="* 2", new_string="* agent")
    by_hand(box, "* 2", "* agent")
    by_hand(box, "* 5", "* person")
    ann.end(tool)
    take_back(box, changes(box)[1:])
    assert box.read("code.py") == CODE.replace("* 5", "* person")


def test_a_conflict_changes_nothing_and_names_the_change_in_the_way(box, ann, bob):
    ann.bash("sed -i 's/\\* 4/* 44/' code.py; echo x > other.txt")
    bob.edit("code.py", "def part_1", "import os\n\n\ndef part_1")
    bob.edit("code.py", "* 44", "* 444")
    bob.edit("code.py", "* 6", "* 66")
    before, found = box.read("code.py"), changes(box)
    result = take_back(box, found[:1])
    assert [(c.path, c.later) for c in result.conflicts] == [("code.py", [found[2]])]
    assert box.read("code.py") == before and (box / "other.txt").exists()
    assert take_back(box, found[:1], markers=True).conflicts
    assert "<<<<<<< now\n    return value * 444\n=======\n" in box.read("code.py")
    assert not (box / "other.txt").exists()


def test_a_database_that_a_server_keeps_writing_is_in_nobodys_way(box, ann):
    box.write({"dev.db": b"\0one"})
    ann.bash("make", lambda: box.write({"dev.db": b"\0two", "code.py": "broken\n"}))
    box.write({"dev.db": b"\0three"})
    assert list(take_back(box, changes(box)[1:2]).left_alone) == ["dev.db"]
    assert (box.read("code.py"), box.read("dev.db")) == (CODE, "\0three")


def test_a_change_whose_content_was_thinned_away_is_refused(box, ann):
    ann.write("new.py", "x = 1\n")
    ann.write("new.py", "x = 2\n")
    found, project = changes(box), box.project()
    with project.store.lock():
        points.delete(project, points.list_points(project)[1:])
    project.store.collect()
    with pytest.raises(Refused, match="too old"):
        take_back(box, found[1:])


@pytest.mark.parametrize("seed", [0, 1])
def test_it_agrees_with_git_revert(tmp_path, seed):
    assert disagreements(tmp_path, seed, steps=6)["disagreed"] == 0
