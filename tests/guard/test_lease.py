"""A push with a lease, to a bare repository beside the sandbox."""

import pytest

from tests.guard.test_hook import faults_raise, pins, run, shell  # noqa: F401

PUSH = "git push --force-with-lease"


@pytest.fixture
def pushed(repo):
    repo.git("init", "-q", "--bare", "../remote.git")
    repo.git("remote", "add", "origin", "../remote.git")
    repo.git("push", "-qu", "origin", "main")
    repo.git("switch", "-qc", "topic")
    tip = repo.commit({"b": "b"})
    repo.git("push", "-qu", "origin", "topic")
    return tip


def test_the_old_tip_is_kept_and_the_push_goes_ahead(repo, pushed):
    repo.git("commit", "-q", "--amend", "-m", "Reworded")
    answer = run(repo, PUSH)
    assert repo.git("-C", "../remote.git", "rev-parse", "topic") != pushed
    assert pins(repo) == [pushed] and "safety branch" in answer.context[0]


def test_which_pushes_are_asked_about(repo, pushed):
    quiet = [
        f"{PUSH} -u origin HEAD",
        f"{PUSH}=topic:{pushed} origin HEAD:refs/heads/topic",
        f"git commit --amend --no-edit && {PUSH} 2>&1 | tail -3",
        f"git fetch origin main && git rebase origin/main && {PUSH} origin topic",
    ]
    asked = [
        "git push -f",
        f"{PUSH} --force",
        f"{PUSH} origin +topic",
        f"{PUSH} origin topic:main",
        f"{PUSH} origin topic main",
        f"{PUSH} origin :topic",
        f"{PUSH} --all",
        f"{PUSH} ../remote.git topic",
        f"{PUSH} origin $BRANCH",
        f"{PUSH}=topic:1234567 origin topic",
        f"git fetch && {PUSH}",
        f"git switch main && {PUSH}",
        f"git switch - && {PUSH} origin HEAD",
        "git -c push.default=matching push --force-with-lease",
    ]
    assert [c for c in quiet + asked if shell(repo, c).decision == "ask"] == asked


def test_a_colleagues_commit_is_asked_about_only_if_it_would_go(repo, pushed):
    repo.git("commit", "-q", "--allow-empty", "-m", "Theirs", "--author", "B <b@example.invalid>")
    repo.commit({"c": "c"})
    repo.git("push", "-q")
    repo.git("commit", "-q", "--amend", "-m", "Reworded")
    assert shell(repo, PUSH).decision is None
    assert shell(repo, f"git reset --hard HEAD~2 && {PUSH}").decision == "ask"
    repo.git("reset", "-q", "--hard", pushed)
    assert shell(repo, PUSH).decision == "ask"


def test_where_the_push_really_goes_counts(repo, pushed):
    repo.git("remote", "set-head", "origin", "topic")
    assert shell(repo, PUSH).decision == "ask"
    repo.git("remote", "set-head", "origin", "main")
    repo.git("config", "push.default", "upstream")
    repo.git("branch", "-u", "origin/main")
    assert shell(repo, f"{PUSH} origin topic").decision == "ask"
