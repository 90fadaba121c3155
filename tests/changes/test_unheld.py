import pytest

from gitsentry.base.errors import Refused
from gitsentry.changes import database
from gitsentry.ops.changes import commit, revert

BIG = "a line of data\n" * 1000


@pytest.fixture
def box(box):
    box.commit({"edited.csv": BIG, "deleted.csv": BIG, "persons.csv": BIG, "grown.csv": "x\n"})
    box.sentry("config", "savepoints.max_file_size", "10k")
    box.write({"persons.csv": BIG * 2})
    return box


def test_large_files_of_the_work_are_named(box, ann):
    call = ann.bash(
        "echo 1 >> edited.csv; cp edited.csv new.csv; cp edited.csv grown.csv; rm deleted.csv;"
        "echo '# x' >> code.py"
    )
    large, project = ["deleted.csv", "edited.csv", "grown.csv", "new.csv"], box.project()
    for what in ({"ids": [call]}, {"prompt": "last"}, {"session": "last"}):
        result = revert(project, **what, dry_run=True)
        assert (result.written, sorted(result.left_alone)) == (["code.py"], large)
    assert not revert(project, [call], paths=["code.py"], dry_run=True).left_alone
    for command in ("revert", "commit"):
        said = box.sentry(command, "--session", "last", "--dry-run").stdout
        assert "edited.csv" in said and ("back part of" in said or "only part of" in said)
    result = commit(project, ann.session, "Work")
    assert (result.files, sorted(result.left_out)) == (["code.py"], large)
    box.commit({})
    ann.edit("code.py", "# x", "# y")
    assert not commit(project, ann.session, "More").left_out


def test_work_in_large_files_alone_is_refused_by_name(box, ann):
    ann.write("new.csv", BIG)
    with pytest.raises(Refused, match=r"did not hold new\.csv"):
        revert(box.project(), session=ann.session)
    with pytest.raises(Refused, match=r"new\.csv: save points did not hold"):
        commit(box.project(), ann.session, "Work")


def test_a_database_without_the_table_keeps_its_causes(box, ann):
    ann.edit("code.py", "* 2", "* 22")
    database.execute(box.project(), [("DROP TABLE unheld", ()), ("PRAGMA user_version = 1", ())])
    assert revert(box.project(), session=ann.session).written == ["code.py"]
