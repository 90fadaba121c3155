from gitsentry.changes.revert import revert
from tests.changes.conftest import by_hand, changes


def test_a_file_that_replaced_a_folder_is_no_conflict_beside_a_real_one(box, ann):
    flatten = "rm -r src; echo flat > src; mkdir new; echo 1 > new/one.py"
    ann.bash(f"sed -i 's/\\* 2/* oops/' code.py; {flatten}")
    box.write({"new/mine.py": "mine\n"})
    by_hand(box, "* oops", "* mine")
    result = revert(box.project(), changes(box)[:1], markers=True)
    assert [conflict.path for conflict in result.conflicts] == ["code.py"]
    assert (box / "src/app.py").is_file()
