import random
import string

import pytest

from gitsentry.sync import members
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
