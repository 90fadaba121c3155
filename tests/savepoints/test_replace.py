"""A restore replaces only what it has saved."""

import errno
import os
import stat

import pytest

from gitsentry.ops.restore import restore
from gitsentry.savepoints import replace
from tests.savepoints.helpers import files, save


def test_what_an_editor_saves_during_a_restore_survives(repo, monkeypatch):
    names = [f"f{n:02}" for n in range(30)]
    repo.write(dict.fromkeys([*names, "z-deleted"], "old"))
    point = save(repo)
    (repo / "z-deleted").unlink()
    repo.write(dict.fromkeys([*names, "newer-1", "newer-2"], "new"))
    edited, remove = ["f29", "newer-2", "z-deleted"], replace._remove

    def with_an_editor(root, path, saved):
        if path == "newer-1":
            repo.write(dict.fromkeys(edited, "own"))
        return remove(root, path, saved)

    monkeypatch.setattr(replace, "_remove", with_an_editor)
    result = restore(repo.project(), point.id)
    assert result.left_alone == dict.fromkeys(edited, replace.CHANGED)
    assert (result.written, result.removed) == (names[:-1], ["newer-1"])
    assert {repo.read(name) for name in edited} == {"own"}


def refuses_read_only(act):
    """As on Windows."""

    def guarded(*paths, **options):
        if os.path.lexists(paths[-1]) and not os.lstat(paths[-1]).st_mode & stat.S_IWUSR:
            raise PermissionError(errno.EACCES, "Access is denied")
        return act(*paths, **options)

    return guarded


def test_read_only_files_are_replaced_and_removed(repo, monkeypatch):
    point, before = save(repo), files(repo)
    repo.write({"README.md": "edit", "new": "n"})
    for name in ("README.md", "new"):
        (repo / name).chmod(0o444)
    for name in ("replace", "unlink"):
        monkeypatch.setattr(os, name, refuses_read_only(getattr(os, name)))
    restore(repo.project(), point.id)
    assert files(repo) == before


@pytest.mark.parametrize("mode", [0o600, 0o755])
def test_the_store_may_be_on_another_file_system(repo, monkeypatch, mode):
    (repo / "README.md").chmod(mode)
    (repo / "link").symlink_to("src")
    point, before, rename = save(repo), files(repo), os.replace
    (repo / "link").unlink()
    repo.write({"README.md": "edit"})

    def on_one_device(source, target):
        if (".git" in str(source)) != (".git" in str(target)):
            raise OSError(errno.EXDEV, "Invalid cross-device link")
        rename(source, target)

    monkeypatch.setattr(os, "replace", on_one_device)
    restore(repo.project(), point.id)
    assert files(repo) == before
