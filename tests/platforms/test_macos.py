"""What differs on a Mac, imitated where this is not one."""

import os
import sys
import unicodedata
from pathlib import Path

import pytest

from gitsentry.base import disk, paths
from gitsentry.brain.record import Record
from gitsentry.guard.permissions import check_path
from gitsentry.guard.risk import command_risk
from tests.hosts.scenery import token

pytestmark = pytest.mark.skipif(os.name != "posix", reason="imitates one POSIX system on another")


@pytest.fixture
def mac(monkeypatch):
    """A name exists in any case, composed or not."""

    def fold(name):
        return unicodedata.normalize("NFC", name).casefold()

    def lexists(path, exact=os.path.lexists):
        folder, name = os.path.split(path)
        return exact(path) or (
            os.path.isdir(folder) and fold(name) in map(fold, os.listdir(folder))
        )

    monkeypatch.setattr(paths, "MACOS", True)
    if sys.platform != "darwin":
        monkeypatch.setattr(os.path, "lexists", lexists)


def test_a_path_in_another_case_is_the_same_path(repo, mac):
    project, shouted = repo.project(), str(repo.path).upper()
    assert project.repo.relative(f"{shouted}/SRC/App.py") == "src/app.py"
    assert project.repo.relative(f"{shouted}/SRC/New.py") == "src/New.py"
    assert command_risk(project, "rm -rf .GIT").action == "deny"
    assert command_risk(project, f"rm -rf {shouted}/.git").action == "deny"
    assert command_risk(project, f"rm -rf {shouted}/SRC").reasons == ("deletes src",)


def test_a_denied_file_is_denied_in_any_spelling(repo, mac):
    decomposed = unicodedata.normalize("NFD", "clés.txt")
    repo.write({decomposed: "", ".gitsentry.toml": '[permissions]\nwrite.deny = ["/clés.txt"]\n'})
    for name in (decomposed, "clés.txt", "CLÉS.txt"):
        assert check_path(repo.project(), name, "write")


def test_names_that_differ_in_case_stay_apart_where_the_disk_keeps_them_apart(repo, monkeypatch):
    if (repo / "readme.MD").exists():
        pytest.skip("this disk ignores case")
    monkeypatch.setattr(paths, "MACOS", True)
    assert repo.project().repo.relative(str(repo / "readme.MD")) == "readme.MD"


def test_a_repository_is_guarded_through_a_link_as_tmp_and_var_are(repo, tmp_path):
    (link := tmp_path / "var").symlink_to(repo.path.parent)
    root = link / repo.path.name
    for command in (f"rm -rf {root}/.git", f"echo KEY={token()} > {root}/conf.py"):
        assert repo.before_bash(command, cwd=str(root))["permissionDecision"] == "deny"


@pytest.mark.parametrize("supported", [True, False])
def test_a_record_is_flushed_through_the_drives_cache(repo, mac, monkeypatch, supported):
    ledger, calls = repo.project().ledger, []
    ledger.append(Record("note", "first"), clean=True)

    def control(fd, command):
        calls.append(command)
        if not supported:
            raise OSError("not on a network volume")

    monkeypatch.setattr(disk.fcntl, "fcntl", control)
    monkeypatch.setattr(os, "fsync", lambda fd: calls.append("fsync"))
    ledger.append(Record("note", "second"), clean=True)
    disk.write_atomic(str(repo / "file"), b"")
    flushes = [disk.F_FULLFSYNC, disk.F_BARRIERFSYNC, disk.F_FULLFSYNC]
    assert calls == (flushes if supported else [c for f in flushes for c in (f, "fsync")])


def test_joining_another_network_keeps_the_replica(repo, mac, monkeypatch):
    repo.project().ledger.append(Record("note", "at home"), clean=True)
    before = repo.read(".git/sentry/replica")
    renamed = os.uname_result([name + "-cafe" for name in os.uname()])
    monkeypatch.setattr(os, "uname", lambda: renamed)
    repo.project().ledger.append(Record("note", "at the cafe"), clean=True)
    assert repo.read(".git/sentry/replica") == before


def test_finders_files_disturb_nothing(repo, tmp_path):
    (remote := tmp_path / "remote").mkdir()
    repo.sentry("init", "--agent", "claude")
    repo.write({"README.md": "staged"})
    repo.git("add", "README.md")
    repo.before_bash("rm README.md")
    repo.sentry("remember", "Refunds must be idempotent")
    repo.sentry("sync", "init", remote)
    for top in (repo / ".git/sentry", remote):
        for folder, _, _ in os.walk(top):
            Path(folder, ".DS_Store").write_bytes(b"\0\0\0\1Bud1")
    (repo / "README.md").unlink()
    for command in ("undo", "maintain", "verify", "sync", "doctor"):
        repo.sentry(command)
    assert repo.read("README.md") == "staged" and not repo.project().faults()
    (repo / ".git/sentry/.DS_Store").unlink()
