"""Save points in every shape of repository."""

import shutil

import pytest

from gitsentry.ops.restore import restore, undo
from tests.sandbox import Sandbox, tool
from tests.savepoints.helpers import files, save, state, wipe


def survives_a_wipe(repo):
    before, status = state(repo), repo.git("status", "--porcelain")
    assert save(repo).skipped == ()
    wipe(repo)
    assert state(repo) != before
    undo(repo.project())
    assert (state(repo), repo.git("status", "--porcelain")) == (before, status)


def work(repo):
    repo.write({"src/app.py": "staged\n"})
    repo.git("add", "src/app.py")
    repo.write({"src/app.py": "staged\nand more\n", "src/new.py": "new\n"})


def conflict(repo, *command):
    repo.git("switch", "-qc", "side")
    repo.commit({"README.md": "side\n", "side.txt": "s"})
    repo.git("switch", "-q", "main")
    repo.commit({"README.md": "main\n"})
    repo.git(*command, "side", code=1)


def test_no_commit_yet(empty):
    work(empty)
    survives_a_wipe(empty)


def test_detached_head(repo):
    repo.git("switch", "-q", "--detach")
    work(repo)
    survives_a_wipe(repo)


def test_mid_merge_is_still_a_merge(repo):
    conflict(repo, "merge")
    survives_a_wipe(repo)
    repo.commit({"README.md": "both\n"})
    assert len(repo.git("log", "-1", "--format=%p").split()) == 2


def test_going_back_before_a_merge_ends_it(repo):
    conflict(repo, "merge")
    repo.git("merge", "--abort")
    point = save(repo)
    repo.git("merge", "side", code=1)
    restore(repo.project(), point.id)
    assert not (repo / ".git/MERGE_HEAD").exists()
    assert repo.git("status", "--porcelain") == ""


def test_mid_rebase(repo):
    conflict(repo, "rebase")
    survives_a_wipe(repo)


def test_sha256(tmp_path):
    repo = Sandbox.create(tmp_path / "r", "--object-format=sha256")
    repo.commit({"src/app.py": "1"})
    save(repo)
    repo.commit({"b": "2"})
    work(repo)
    survives_a_wipe(repo)


def test_a_path_with_a_colon_and_spaces(tmp_path):
    repo = Sandbox.create(tmp_path / "my: repo é")
    repo.commit({"src/app.py": "1"})
    save(repo)
    work(repo)
    survives_a_wipe(repo)


def test_line_ends_filters_and_encodings_keep_their_bytes(repo):
    repo.git("config", "core.autocrlf", "true")
    repo.git("config", "filter.upper.clean", "tr a-z A-Z")
    attributes = "*.up filter=upper\n*.id ident\n*.16 working-tree-encoding=UTF-16\n"
    repo.commit({".gitattributes": attributes, "a.up": "low\n", "a.id": "$Id$\n", "lf.txt": "a\n"})
    repo.write({"lf.txt": "a\nb\r\n", "a.up": "lower\n", "b.16": "é".encode("utf-16")})
    repo.write({"a.id": "$Id: mine $\nx\n"})
    survives_a_wipe(repo)


def test_lfs(repo):
    tool("git-lfs")
    repo.git("lfs", "install", "--local")
    repo.git("lfs", "track", "*.bin")
    repo.commit({"model.bin": b"\1" * 5000})
    repo.write({"model.bin": b"\2" * 5000})
    survives_a_wipe(repo)


@pytest.mark.parametrize(
    "options", [["--depth=1"], ["--filter=blob:none", "--sparse"], ["--shared"]], ids=str
)
def test_shallow_partial_and_borrowing_clones(repo, tmp_path, options):
    repo.git("config", "uploadpack.allowFilter", "true")
    repo.commit({"far/away.txt": "1"})
    repo.commit({"far/away.txt": "2"})
    source = repo.path if "--shared" in options else repo.path.as_uri()
    repo.git("clone", "-q", *options, source, tmp_path / "clone")
    clone = Sandbox(tmp_path / "clone")
    if "--sparse" in options:
        clone.git("sparse-checkout", "set", "--sparse-index", "src")
        shutil.rmtree(repo.path)  # nothing may be fetched
    save(clone)
    clone.commit({"src/more.py": "m"})
    work(clone)
    survives_a_wipe(clone)
    assert (clone / "far").exists() != ("--sparse" in options)


def test_split_index(repo):
    repo.git("update-index", "--split-index")
    work(repo)
    survives_a_wipe(repo)


def test_each_worktree_has_its_own(repo):
    repo.git("worktree", "add", "-q", "inner", "-b", "other")
    linked = Sandbox(repo / "inner")
    start = save(repo)
    repo.write({"main.txt": "main"})
    work(linked)
    survives_a_wipe(linked)
    theirs = files(linked)

    undo(repo.project())
    assert not (repo / "main.txt").exists()
    assert files(linked) == theirs
    assert "--force" in linked.sentry("restore", start.id, code=1).stderr
    assert start.id not in {point["id"] for point in linked.json("checkpoints")}
    assert start.id in {point["id"] for point in linked.json("checkpoints", "--all")}


@pytest.fixture
def submodule(repo, tmp_path):
    library = Sandbox.create(tmp_path / "library")
    library.commit({"src/app.py": "lib\n", ".gitignore": "*.tmp\n"})
    repo.git("submodule", "add", "-q", library.path, "vendor/lib")
    repo.commit({".gitignore": "*.log\n"})
    return Sandbox(repo / "vendor/lib")


def test_work_inside_a_submodule(repo, submodule):
    save(repo)
    work(submodule)
    submodule.write({"outer-ignores.log": "kept"})
    submodule.write({"own.tmp": "ignored"})
    before = state(submodule)
    submodule.sentry("checkpoint")
    wipe(submodule)
    (submodule / "own.tmp").unlink()
    repo.sentry("undo")
    assert state(submodule) == before


def test_a_deleted_submodule(repo, submodule):
    work(submodule)
    before = state(submodule)
    save(repo)
    shutil.rmtree(repo / "vendor")
    undo(repo.project())
    assert state(submodule) == before


def test_a_deleted_nested_repository_comes_back_with_its_history(repo):
    nested = Sandbox.create(repo / "tools/nested")
    nested.commit({"src/app.py": "1"})
    save(repo)
    tip = nested.commit({"b": "2"})
    work(nested)
    before = state(nested)
    save(repo)
    repo.git("clean", "-ffdq")
    undo(repo.project())
    assert (state(nested), nested.git("rev-parse", "main")) == (before, tip)
    nested.git("fsck")


def test_a_newer_nested_repository_is_not_gutted(repo):
    point = save(repo)
    nested = Sandbox.create(repo / "cloned")
    nested.commit({"a": "1"})
    restore(repo.project(), point.id)
    assert nested.git("status", "--porcelain") == ""
