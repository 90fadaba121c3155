import pytest

from gitsentry.ops.checkpoint import save
from gitsentry.ops.restore import restore
from gitsentry.savepoints.diff import changes

NAMES = ["a.key", "a.pem", "deep/er/b.PEM", "lib/c.pem", "lib/x/d.pem", "{a,b}.txt", "a.txt"]


@pytest.mark.parametrize(
    ("path", "chosen"),
    [
        ("*.{pem,key}", NAMES[:5]),
        ("lib/*.pem", ["lib/c.pem"]),
        ("lib/**/*.pem", ["lib/c.pem", "lib/x/d.pem"]),
    ],
)
def test_restore_and_diff_read_the_one_dialect(repo, path, chosen):
    repo.write(dict.fromkeys(NAMES, "old"))
    point = save(repo.project()).point.id
    repo.write(dict.fromkeys(NAMES, "new"))
    assert [change.path for change in changes(repo.project(), point, paths=[path])] == chosen
    assert restore(repo.project(), point, [path]).written == chosen


def test_a_file_s_own_name_is_no_pattern(repo):
    repo.write(dict.fromkeys(NAMES, "old"))
    point = save(repo.project()).point.id
    repo.write(dict.fromkeys(NAMES, "new"))
    assert restore(repo.project(), point, ["{a,b}.txt"]).written == ["{a,b}.txt"]
