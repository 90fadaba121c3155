"""A capture that trusts the watcher equals one that looks at every file."""

import os
import random
import shutil
import subprocess
import sys

import pytest

from gitsentry.base import watcher
from gitsentry.brain import store
from gitsentry.savepoints import workspace
from gitsentry.savepoints.checkpoint import checkpoint
from gitsentry.savepoints.watched import StoreWatch, TreeWatch

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux is watched")

FOLDERS = ["", "src/", "src/deep/er/", "src-2/", "build/", "node_modules/x/", "fork/", "é ü/"]
NAMES = ["a.py", "a.pyc", "b", "b.txt", ".env", "x.log", "Cargo.toml", "n\n\udcff", "src", "deep"]


@pytest.fixture
def watched(repo, monkeypatch):
    repo.commit({".gitignore": ".env\n*.log\n*.pyc\nbuild/\nnode_modules/\n"})
    project = repo.project()
    project.store.ensure()
    monkeypatch.setitem(store.watches, project.store.path, guard := StoreWatch(project.home))
    monkeypatch.setitem(workspace.watches, project.repo.root, watch := TreeWatch(project, guard))
    for _ in range(2):
        save(project)
    yield project
    watch.close()


def save(project):
    return checkpoint(project, reason="tool", trusting=True)


def gits_started(monkeypatch):
    started, real = [], subprocess.Popen
    monkeypatch.setattr(subprocess, "Popen", lambda a, **k: started.append(a) or real(a, **k))
    return started


def change(repo, rng):
    path = repo / (rng.choice(FOLDERS) + rng.choice(NAMES))
    files = [p for p in sorted(repo.path.rglob("*")) if ".git" not in p.parts and not p.is_dir()]
    old = rng.choice(files or [path])
    moves = {
        lambda: old.write_text(str(rng.random())): 8,
        lambda: path.write_text(str(rng.random())): 8,
        lambda: old.unlink(): 4,
        lambda: old.chmod(rng.choice([0o600, 0o644, 0o755])): 3,
        lambda: old.replace(path): 3,
        lambda: path.symlink_to("b"): 2,
        lambda: path.parent.mkdir(parents=True): 2,
        lambda: old.parent != repo.path and old.parent.rename(path): 1,
        lambda: old.parent != repo.path and shutil.rmtree(old.parent): 0.5,
        lambda: (repo / "src/.gitignore").write_text(rng.choice(NAMES[:6])): 0.5,
        lambda: (repo / ".git/info/exclude").write_text(rng.choice(NAMES[:6])): 0.5,
        lambda: repo.git("add", "-f", "--", old, code=None): 0.5,
        lambda: repo.git("commit", "-qam", "Change", code=None): 0.5,
        lambda: repo.git("init", "-q", "fork", code=None): 0.3,
    }
    try:
        rng.choices(list(moves), list(moves.values()))[0]()
    except OSError:
        change(repo, rng)


@pytest.mark.parametrize("seed", range(int(os.environ.get("SEEDS", 3))))
def test_random_changes(repo, watched, seed, monkeypatch):
    rng, started, quick = random.Random(seed), gits_started(monkeypatch), 0
    for _ in range(40):
        for _ in range(rng.randint(1, 2)):
            change(repo, rng)
        started.clear()
        point = save(watched).point
        quick += not any("diff-files" in args for args in started)
        with watched.store.lock():
            space = workspace.Workspace(watched)
            found = space.capture()
            space.tidy()
        assert found.tree == point.tree
        saved = workspace.watches[watched.repo.root].baseline.snapshot
        assert found.details | {"rebuildable": None} == saved.details | {"rebuildable": None}
    assert quick > 5
    repo.git(f"--git-dir={watched.store.path}", "fsck", "--strict", "--no-dangling")


def test_an_edit_is_saved_without_starting_git(repo, watched, monkeypatch):
    repo.write({"src/app.py": "edited\n"})
    (repo / "README.md").unlink()
    started = gits_started(monkeypatch)
    saved = save(watched)
    assert saved.created and not started
    assert not checkpoint(watched, reason="turn").created


def test_lost_events_lead_to_a_look_at_every_file(repo, watched):
    with open("/proc/sys/fs/inotify/max_queued_events") as limit:
        for number in range(int(limit.read()) + 2):
            os.utime(repo / ("README.md", ".gitignore")[number % 2])
    repo.write({"src/app.py": "unreported\n", "new/file": "too\n"})
    save(watched)
    assert not checkpoint(watched, reason="turn").created
    repo.write({"new/file": "watched again\n"})
    assert save(watched).created


@pytest.mark.parametrize("event", ["PreToolUse", "Stop"])
def test_a_change_with_no_event_is_seen_before_a_loss_and_at_a_turns_end(repo, watched, event):
    from gitsentry.hosts import claude
    from gitsentry.hosts.pipeline import answer_agent

    os.link(repo / "src/app.py", outside := repo.path.parent / "link")
    save(watched)
    outside.write_text("through another name\n")
    call = {"tool_name": "Bash", "tool_input": {"command": "rm src/app.py"}}
    payload = {"hook_event_name": event, "cwd": str(repo.path), "session_id": "s"}
    answer_agent(claude.read(payload | (call if event == "PreToolUse" else {})), watched)
    assert not checkpoint(watched, reason="turn").created


def test_a_file_system_without_events_is_not_trusted(repo, watched, monkeypatch):
    monkeypatch.setattr(watcher, "file_system", lambda folder: "nfs4")
    watch = TreeWatch(watched, store.watches[watched.store.path])
    monkeypatch.setitem(workspace.watches, watched.repo.root, watch)
    for number in range(3):
        repo.write({"src/app.py": f"{number}\n"})
        assert save(watched).created
    assert "nfs4" in watch.fault and watch.changed("anyone") is None


def test_damage_to_the_store_is_noticed(repo, watched):
    repo.write({"src/app.py": "precious\n"})
    save(watched)
    blob = repo.git("hash-object", "src/app.py")
    with open(os.path.join(watched.store.objects, blob[:2], blob[2:]), "wb") as file:
        file.write(b"damaged")
    repo.write({"README.md": "next\n"})
    point = save(watched).point
    assert watched.store.git.text("show", f"{point.commit}:src/app.py") == "precious"


def test_the_size_of_a_change_is_the_same_as_without_a_watcher(repo, watched, monkeypatch):
    from gitsentry.guard import bets

    monkeypatch.setenv("GITSENTRY_" + bets.MAX_LINES.key.upper().replace(".", "_"), "1")
    rng = random.Random(0)
    for _ in range(40):
        change(repo, rng)
        save(watched)
        found = bets.outgrown(watched)
        with monkeypatch.context() as unwatched:
            unwatched.delitem(workspace.watches, watched.repo.root)
            assert found == bets.outgrown(watched)
