import os
import shutil

import pytest

from gitsentry.base.errors import Refused, SentryError
from gitsentry.ops.restore import redo, restore, undo
from gitsentry.savepoints.checkpoint import checkpoint
from tests.sandbox import Sandbox
from tests.savepoints.helpers import files, save, state, wipe


def test_both_halves_of_a_half_staged_file_come_back(repo):
    repo.write({"src/app.py": "half\n", "intent.txt": "i", "empty.txt": ""})
    repo.git("add", "src/app.py", "empty.txt")
    repo.git("add", "-N", "intent.txt")
    repo.git("rm", "-q", "--cached", "README.md")
    repo.write({"src/app.py": "half\nwhole\n"})
    before, status = state(repo), repo.git("status", "--porcelain")
    save(repo)
    wipe(repo)
    repo.git("gc", "-q", "--prune=now")

    repo.sentry("undo")
    assert (state(repo), repo.git("status", "--porcelain")) == (before, status)
    repo.git("fsck")


def test_modes_links_and_odd_names_come_back(repo):
    names = [os.fsdecode(b"caf\xe9"), "line\nbreak", ":magic", "-dash", "sp ace/*star", '"quoted"']
    repo.write(dict.fromkeys([*names, "run.sh", "secret"], b"\0\r\n\xff"))
    (repo / "run.sh").chmod(0o755)
    (repo / "secret").chmod(0o400)
    (repo / "link").symlink_to("nowhere")
    (repo / "folder-link").symlink_to("src")
    clean, before = save(repo), state(repo)
    wipe(repo)
    repo.sentry("restore", clean.id)
    assert state(repo) == before
    repo.sentry("undo")
    assert set(files(repo)) == {"README.md", "src/app.py"}


def test_later_commits_stay_on_the_branch(repo):
    point, before = save(repo), files(repo)
    tip = repo.commit({"README.md": "later\n", "more.txt": "m"})
    restore(repo.project(), point.id)
    assert (files(repo), repo.git("rev-parse", "main")) == (before, tip)


def test_a_newer_file_is_removed_and_saved_first(repo):
    point = save(repo)
    repo.write({"new/deep/file.txt": "new"})
    result = restore(repo.project(), point.id)
    assert not (repo / "new").exists()
    restore(repo.project(), result.saved)
    assert repo.read("new/deep/file.txt") == "new"


def test_a_file_that_became_ignored_is_never_deleted(repo):
    point = save(repo)
    repo.write({"notes.txt": "mine"})
    save(repo)
    repo.write({".gitignore": "notes.txt\n"})
    restore(repo.project(), point.id)
    assert repo.read("notes.txt") == "mine"


def test_a_file_that_was_ignored_then_is_never_deleted(repo):
    repo.write({".gitignore": ".env\n", ".env": "mine"})
    point = save(repo)
    (repo / ".gitignore").unlink()
    assert restore(repo.project(), point.id).left_alone == {".env": "it is ignored"}
    assert repo.read(".env") == "mine"


def test_an_ignored_file_is_saved_before_it_is_overwritten(repo):
    repo.write({"local.cfg": "old"})
    point = save(repo)
    repo.write({".git/info/exclude": "local.cfg\n", "local.cfg": "new"})
    restore(repo.project(), point.id)
    assert repo.read("local.cfg") == "old"
    undo(repo.project())
    assert repo.read("local.cfg") == "new"


def test_ignored_files_in_the_way_are_not_deleted(repo):
    repo.write({"out": "a file", "lib/a.txt": "a"})
    point = save(repo)
    (repo / "out").unlink()
    shutil.rmtree(repo / "lib")
    repo.write({".git/info/exclude": "*.o\n/lib\n", "out/main.o": "o", "lib": "ignored"})
    before = files(repo)
    assert set(restore(repo.project(), point.id).left_alone) == {"out", "lib/a.txt"}
    assert files(repo) == before


def test_a_link_is_never_written_through(repo, tmp_path):
    point, before = save(repo), files(repo)
    outside = Sandbox(tmp_path / "outside")
    outside.write({"app.py": "not ours"})
    shutil.rmtree(repo / "src")
    (repo / "src").symlink_to(outside.path)
    restore(repo.project(), point.id)
    assert (files(repo), outside.read("app.py")) == (before, "not ours")


def test_some_paths_from_a_subfolder(repo):
    point = save(repo)
    repo.write({"README.md": "keep", "src/app.py": "drop", "src/new.py": "drop"})
    repo.git("add", "-A")
    repo.sentry("restore", point.id, "--", ".", cwd="src")
    assert repo.git("status", "--porcelain") == "M  README.md"
    assert "neither" in repo.sentry("restore", point.id, "--", "typo.py", code=2).stderr


def test_a_dry_run_changes_nothing(repo):
    point = save(repo)
    repo.write({"README.md": "edit", "new.txt": "n"})
    before = state(repo)
    result = repo.json("restore", point.id, "--dry-run")
    assert (result["written"], result["removed"]) == (["README.md"], ["new.txt"])
    assert (state(repo), len(repo.json("checkpoints"))) == (before, 1)


def test_undo_walks_back_and_redo_forward(repo):
    for version in "123":
        repo.write({"a": version})
        save(repo)
    repo.write({"a": "unsaved"})
    seen = []
    for step in (undo, undo, redo, undo, undo, redo, redo, redo):
        step(repo.project())
        save(repo)  # as the hooks would
        seen.append(repo.read("a"))
    assert seen == ["3", "2", "3", "2", "1", "2", "3", "unsaved"]
    with pytest.raises(Refused, match="nothing to redo"):
        redo(repo.project())


def test_an_edit_after_undo_is_undone_first(repo):
    repo.write({"a": "good"})
    save(repo)
    wipe(repo)
    undo(repo.project())
    repo.write({"a": "edited"})
    undo(repo.project())
    assert repo.read("a") == "good"


def test_undo_looks_past_a_commit_that_changed_no_file(repo):
    repo.write({"a": "1"})
    save(repo)
    repo.write({"a": "2"})
    repo.git("add", "a")
    save(repo)
    repo.git("commit", "-qm", "Two")
    undo(repo.project())
    assert repo.read("a") == "1"


def test_nothing_to_undo_is_a_refusal(repo):
    save(repo)
    assert "nothing to undo" in repo.sentry("undo", code=1).stderr


@pytest.mark.parametrize("early", [False, True], ids=["linked", "packed"])
def test_commits_reset_away_and_collected_come_back(repo, early):
    if early:
        save(repo)
    tips = [repo.commit({f"f{n}": str(n)}) for n in range(3)]
    repo.write({"f0": "dirty"})
    before = state(repo)
    save(repo)
    repo.git("reset", "-q", "--hard", "HEAD~3")
    repo.git("reflog", "expire", "--expire=now", "--all")
    repo.git("gc", "-q", "--prune=now")
    repo.git("cat-file", "-e", tips[0], code=1)

    (command,) = repo.json("undo")["move_back"]
    assert state(repo) == before
    assert repo.git("rev-list", "--count", "HEAD") == "1"
    repo.run("sh", "-c", command)
    assert repo.git("rev-list", "-3", "HEAD").split() == tips[::-1]
    assert repo.git("status", "--porcelain") == " M f0"
    repo.git("fsck")


def test_a_kept_commit_comes_back(repo):
    save(repo)
    repo.write({"README.md": "stashed"})
    repo.git("stash", "-q")
    stash = repo.git("rev-parse", "stash")
    point = save(repo, keep=[stash])
    repo.git("stash", "drop")
    repo.git("gc", "-q", "--prune=now")
    assert stash in restore(repo.project(), point.id).notes[0]
    repo.git("stash", "apply", stash)
    assert repo.read("README.md") == "stashed"


def test_an_agent_does_not_take_back_anothers_work(repo):
    def act(session, files):
        checkpoint(repo.project(), reason="tool", session=session)
        repo.write(files)

    act("ann", {"ann.txt": "a"})
    start = repo.json("checkpoints")[0]["id"]
    act("bob", {"bob.txt": "b"})
    act("ann", {})
    with pytest.raises(Refused, match=r"bob\.txt"):
        undo(repo.project(), session="ann")
    restore(repo.project(), start, ["ann.txt"], session="ann")
    assert not (repo / "ann.txt").exists()
    assert repo.read("bob.txt") == "b"

    repo.hook("SessionEnd", session="bob")
    restore(repo.project(), start, session="ann")
    assert not (repo / "bob.txt").exists()


def test_a_busy_index_stops_a_restore_before_it_starts(repo):
    point = save(repo)
    repo.write({"README.md": "edit"})
    repo.git("add", "-A")
    (repo / ".git/index.lock").touch()
    with pytest.raises(Refused, match=r"index\.lock"):
        restore(repo.project(), point.id)
    assert repo.read("README.md") == "edit"


def test_an_unknown_id_is_named(repo):
    save(repo)
    for name in ("ffff", "*", "--all", ""):
        with pytest.raises(SentryError, match="no save point"):
            restore(repo.project(), name)


def test_diff_shows_changes_as_text(repo):
    first = save(repo)
    repo.write({"README.md": "\x1b[2Jcleared\n", "src/new.py": ""})
    shown = repo.sentry("diff").stdout
    assert "+\\x1b[2Jcleared" in shown
    second = save(repo)
    assert repo.json("diff", first.id, second.id) == [
        {"status": "modified", "path": "README.md"},
        {"status": "added", "path": "src/new.py"},
    ]
    assert (
        repo.sentry("diff", "--name-status", first.id, "--", "src").stdout
        == "added    src/new.py\n"
    )


def test_an_intent_to_add_comes_back_even_if_its_file_was_gone(repo):
    repo.write({"new/gone.sh": "#!/bin/sh\n", "here": "text"})
    (repo / "new/gone.sh").chmod(0o755)
    repo.git("add", "-N", ".")
    (repo / "new/gone.sh").unlink()
    before, point = (state(repo), repo.git("status", "--porcelain")), save(repo)
    wipe(repo)
    restore(repo.project(), point.id)
    assert (state(repo), repo.git("status", "--porcelain")) == before
