import subprocess


def test_watch_saves_each_change(repo):
    command = ["git-sentry", "watch", "--interval", "0.1"]
    with subprocess.Popen(command, cwd=repo.path, stdout=subprocess.PIPE, text=True) as watcher:
        try:
            assert "Watching" in watcher.stdout.readline()
            watcher.stdout.readline()
            (repo / ".git/draft").write_text("typed in an editor")
            (repo / ".git/draft").rename(repo / "notes.txt")
            id = watcher.stdout.readline().split()[-1]
        finally:
            watcher.kill()
    assert repo.sentry("git", "show", f"{id}:notes.txt").stdout == "typed in an editor"
