def test_status_shows_work_commit_save_point_and_branch(repo):
    repo.write({"new.txt": "n"})
    saved = repo.json("checkpoint")
    repo.write({"README.md": "edit"})

    found = repo.json("status")
    assert (found["git"]["untracked"], found["git"]["modified"]) == (["new.txt"], ["README.md"])
    assert (found["last_commit"]["subject"], found["unsaved"]) == ("Start", 1)
    shown = repo.sentry("status").stdout
    assert f"{saved['id']}, 1 file changed since" in shown
    assert "protected branch main" in shown


def test_status_before_anything(empty):
    assert "git sentry init" in empty.sentry("status").stdout
    assert not (empty / ".git/sentry").exists()


def test_outside_a_repository_is_one_clear_line(empty, home):
    done = empty.sentry("status", cwd=home, code=2)
    assert done.stderr.count("\n") == 1
    assert "not in a git working tree" in done.stderr
