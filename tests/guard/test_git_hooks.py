import pytest

from gitsentry.guard.safety import expire, pin
from gitsentry.savepoints.points import latest
from tests.sandbox import Sandbox

RISKY = {"auth/login.py": "x\n", "migrations/2.sql": "DROP TABLE users;\n"}


@pytest.fixture
def hooked(repo):
    repo.git("config", "sentry.hooks.deletions", "true")
    repo.sentry("init")
    return repo


def pins(repo):
    return repo.git("for-each-ref", "--format=%(objectname)", "refs/heads/sentry/risk").split()


def test_only_a_risky_commit_pins(hooked):
    before = hooked.commit({"a.py": "a"})
    assert not pins(hooked)
    hooked.commit(RISKY)
    assert pins(hooked) == [before]


def test_switch_commits_on_a_new_branch(hooked):
    hooked.git("config", "sentry.risk.action", "switch")
    before = hooked.git("rev-parse", "HEAD")
    after = hooked.commit(RISKY)
    assert hooked.git("rev-parse", "main") == before != after
    assert hooked.git("status", "--porcelain") == ""


def test_a_risky_merge_pins_and_can_switch(hooked):
    hooked.git("switch", "-qc", "topic")
    hooked.commit(RISKY)
    hooked.git("switch", "-q", "main")
    before = hooked.commit({"a": "a"})
    hooked.git("config", "sentry.risk.action", "switch")
    hooked.git("merge", "--no-edit", "topic")
    assert before in pins(hooked)
    assert hooked.git("rev-parse", "main") == before == hooked.git("rev-parse", "HEAD^")


def test_a_rebase_pins_the_old_tip(hooked):
    hooked.git("branch", "topic")
    hooked.commit({"a": "a"})
    hooked.git("switch", "-q", "topic")
    tip = hooked.commit({"b": "b"})
    hooked.git("rebase", "main")
    assert pins(hooked) == [tip]


@pytest.mark.parametrize("spec", ["+HEAD~:refs/heads/topic", ":topic"])
def test_a_push_that_loses_commits_pins_the_remote_tip(hooked, tmp_path, spec):
    remote = Sandbox.create(tmp_path / "remote", "--bare").path
    tip = hooked.commit({"a": "a"})
    hooked.git("push", remote, "HEAD:refs/heads/topic")
    assert not pins(hooked)
    hooked.git("push", remote, spec)
    assert pins(hooked) == [tip]


def test_a_deleted_branch_is_kept(hooked):
    hooked.git("switch", "-qc", "topic")
    tip = hooked.commit({"a": "a"})
    hooked.git("switch", "-q", "main")
    hooked.git("branch", "-D", "topic")
    assert latest(hooked.project()).kept == (tip,)


def test_safety_branches_expire_unless_they_are_in_use(repo, monkeypatch):
    project = repo.project()
    tips = [repo.commit({"a": text}) for text in "123"]
    (old,), (moved,), (current,) = (pin(project, project.repo, [tip]) for tip in tips)
    repo.git("branch", "-f", moved, "HEAD")
    repo.git("switch", "-q", current)
    assert expire(project) == []
    monkeypatch.setenv("GITSENTRY_RISK_BRANCH_LIFETIME", "0")
    assert expire(project) == [old]
    assert len(pins(repo)) == 2
