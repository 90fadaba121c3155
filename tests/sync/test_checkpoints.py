import json
import random
import string
from io import BytesIO

import pytest

from gitsentry.base.errors import Refused
from gitsentry.ops import members
from gitsentry.ops.restore import restore, undo
from gitsentry.savepoints.diff import changes
from gitsentry.savepoints.transfer import adopt
from gitsentry.sync.refusals import Tampered


def work_objects(folder):
    return list(folder.glob("*.work.age"))


def test_work_in_progress_moves_without_its_secrets(pair, folder):
    a, b = pair
    token = "ghp_" + "".join(random.Random(1).choices(string.ascii_letters + string.digits, k=36))
    a.write({"src/app.py": "half done\n", "new.bin": b"\0\xff\r\n", "deploy.sh": f"T={token}\n"})
    a.write(
        {"wide.txt": f"T={token}\n".encode("utf-16"), "blob.db": b"\0\0 %s \0" % token.encode()}
    )
    a.sentry("checkpoint")
    a.sync()
    assert work_objects(folder) == []

    left_out = a.json("sync", "--checkpoints")["left_out"]
    assert left_out == ["blob.db", "deploy.sh", "wide.txt"]
    b.write({"deploy.sh": "b's own\n"})
    (point,) = b.sync(checkpoints=True).checkpoints_pulled
    assert b.read("src/app.py") == "print('hello')\n"
    assert token.encode() not in b.stored()
    b.sentry("restore", point, "--force")
    assert b.read("src/app.py") == "half done\n"
    assert (b / "new.bin").read_bytes() == b"\0\xff\r\n"
    assert b.read("deploy.sh") == "b's own\n"


def test_each_worktree_keeps_one_object_through_a_rotation(pair, folder):
    a, b = pair
    for text in ("one", "two"):
        a.write({"draft": text})
        assert a.sync(checkpoints=True).checkpoints_pushed == 1
    (before,) = work_objects(folder)
    members.rotate(a.project())
    (after,) = work_objects(folder)
    assert after != before
    again = a.sync(checkpoints=True)
    assert (again.checkpoints_pulled, again.checkpoints_pushed) == ((), 0)
    assert len(b.sync(checkpoints=True).checkpoints_pulled) == 1
    assert b.sync(checkpoints=True).checkpoints_pulled == ()


def test_a_tampered_save_point_is_refused(pair, folder):
    a, b = pair
    a.sync(checkpoints=True)
    (path,) = work_objects(folder)
    path.write_bytes(path.read_bytes()[:-1])
    with pytest.raises(Tampered):
        b.sync(checkpoints=True)
    b.sync(repair=True)
    assert a.sync(checkpoints=True).checkpoints_pushed == 1


LINES = "".join(f"line {n}\n" for n in range(10))


@pytest.fixture
def shared(pair):
    a, b = pair
    a.commit({"code.py": LINES, "old.txt": "old\n", ".gitignore": "local/\n"})
    b.git("pull", "-q")
    return pair


def carry(source, target):
    source.sync(checkpoints=True)
    (point,) = target.sync(checkpoints=True).checkpoints_pulled
    return point


def test_the_printed_command_merges_and_keeps_what_was_committed_here(shared):
    a, b = shared
    a.write({"code.py": LINES.replace("line 0", "a's"), "new.txt": "new"})
    (a / "old.txt").unlink()
    a.sync(checkpoints=True)
    b.git("mv", "code.py", "moved.py")
    b.commit({"moved.py": LINES.replace("line 9", "fix"), "README.md": "fixed", "added": "b"})
    b.write({"untracked": "b"})
    said = b.sentry("sync", "--checkpoints").stdout
    b.run("sh", "-c", next(line for line in said.splitlines() if "sentry restore" in line))
    assert b.read("moved.py") == LINES.replace("line 0", "a's").replace("line 9", "fix")
    assert b.git("status", "--porcelain") == " M moved.py\n D old.txt\n?? new.txt\n?? untracked"
    undo(b.project())
    assert b.git("status", "--porcelain") == "?? untracked"


def test_a_conflict_is_refused_whole_or_marked_on_request(shared):
    a, b = shared
    a.write({"code.py": "a's\n", "new.txt": "new"})
    b.commit({"code.py": "fix\n"})
    point = carry(a, b)
    with pytest.raises(Refused, match=r"code\.py"):
        restore(b.project(), point, force=True)
    assert b.git("status", "--porcelain") == ""
    assert [change.path for change in changes(b.project(), point)] == ["code.py", "new.txt"]
    assert restore(b.project(), point, ["new.txt"]).written == ["new.txt"]
    restore(b.project(), point, markers=True)
    assert b.read("code.py").startswith("<<<<<<< here\nfix\n=======\na's\n")


def test_one_line_can_go_back_and_forth(shared):
    a, b = shared
    for source, target, text in ((a, b, "1"), (b, a, "2"), (a, b, "3"), (a, b, "4")):
        source.write({"code.py": text})
        restore(target.project(), carry(source, target))
        assert target.read("code.py") == text


def test_only_uncommitted_and_unignored_files_travel(shared, folder):
    a, b = shared
    a.commit({"asset.bin": random.Random(1).randbytes(1 << 20)})
    a.write({"code.py": "edit", "local/private.txt": "private words"})
    (a / "local/private.txt").chmod(0o600)
    point = carry(a, b)
    assert sum(path.stat().st_size for path in work_objects(folder)) < 20_000
    assert b"private" not in b.stored()
    with pytest.raises(Refused, match="fetch"):
        restore(b.project(), point)
    b.git("pull", "-q")
    assert restore(b.project(), point).written == ["code.py"]


def test_commits_that_were_not_pushed_arrive_as_changes(shared):
    a, b = shared
    b.commit({"code.py": "committed"})
    b.write({"new.txt": "new"})
    assert restore(a.project(), carry(b, a)).written == ["code.py", "new.txt"]


def test_converted_line_ends_are_no_change(shared):
    a, b = shared
    a.commit({".gitattributes": "* text eol=crlf\n"})
    b.git("pull", "-q")
    for machine, old in ((a, "line 0"), (b, "line 9")):
        machine.git("rm", "-rq", ".")
        machine.git("reset", "-q", "--hard")
        machine.write({"code.py": machine.read("code.py").replace(old, "edit")})
    assert restore(b.project(), carry(a, b)).written == ["code.py"]
    assert b.read("code.py").count("edit\r\n") == 2


def test_a_whole_tree_of_format_1_is_merged_without_its_ignored_files(shared):
    a, b = shared
    a.write({"new.txt": "new", "local/private.txt": "private"})
    (a / "old.txt").unlink()
    a.git("add", "-Af")
    tree, head = a.git("write-tree"), a.git("rev-parse", "HEAD")
    about = {"v": 1, "time": "2026-01-01T00:00:00Z", "message": "", "head": head, "branch": "main"}
    about |= {"tree": tree, "skipped": [], "included": ["local"], "umask": 0o22, "modes": {}}
    objects = a.project().repo.run("pack-objects", "--revs", "--stdout", input=f"{tree}\n".encode())
    point = adopt(b.project(), BytesIO(json.dumps(about).encode() + b"\n" + objects), "a")
    b.commit({"code.py": "fix"})
    restore(b.project(), point.id)
    assert b.git("status", "--porcelain", "--ignored") == " D old.txt\n?? new.txt"
