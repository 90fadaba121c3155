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
    return repo.git("for-each-ref", "--format=%(objectname)", "refs/sentry/risk").split()


def test_a_risky_commit_is_named_and_pins_nothing_since_it_loses_nothing(hooked):
    hooked.write(RISKY)
    hooked.git("add", "-A")
    assert "of 10: this commit" in hooked.run("git", "commit", "-m", "Risky").stderr
    assert not pins(hooked)


def test_switch_commits_on_a_new_branch(hooked):
    hooked.git("config", "sentry.risk.action", "switch")
    before = hooked.git("rev-parse", "HEAD")
    after = hooked.commit(RISKY)
    assert hooked.git("rev-parse", "main") == before != after
    assert hooked.git("status", "--porcelain") == ""


def test_a_risky_merge_can_switch(hooked):
    hooked.git("switch", "-qc", "topic")
    hooked.commit(RISKY)
    hooked.git("switch", "-q", "main")
    before = hooked.commit({"a": "a"})
    hooked.git("config", "sentry.risk.action", "switch")
    hooked.git("merge", "--no-edit", "topic")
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
    repo.git("update-ref", f"refs/{moved}", "HEAD")
    repo.git("checkout", "-q", current)
    assert expire(project) == []
    monkeypatch.setenv("GITSENTRY_RISK_BRANCH_LIFETIME", "0")
    assert expire(project) == [old]
    assert len(pins(repo)) == 2


def test_a_discarded_commit_is_not_published(hooked, tmp_path):
    remote = Sandbox.create(tmp_path / "remote", "--bare")
    tip = hooked.commit({"hr.csv": "salaries"})
    hooked.before_bash("git reset --hard HEAD~1")
    hooked.git("reset", "--hard", "HEAD~1")
    (name,) = hooked.json("status")["safety_branches"]
    assert name.startswith("sentry/risk/") and name in hooked.sentry("status").stdout
    assert hooked.git("rev-parse", name) == tip
    hooked.git("push", "--all", remote.path)
    assert name in hooked.run("git", "push", "--mirror", remote.path, code=1).stderr
    assert tip not in remote.git("rev-list", "--all")
    hooked.git("push", remote.path, f"{name}:refs/heads/rescued")


def test_safety_branches_of_the_first_release_move_unless_checked_out(hooked, tmp_path):
    remote = Sandbox.create(tmp_path / "remote", "--bare")
    tip = hooked.commit({"hr.csv": "salaries"})
    old, used = (f"sentry/risk/2026010{day}-000000-{tip[:8]}" for day in (1, 2))
    hooked.git("branch", old)
    hooked.git("switch", "-qc", used)
    hooked.git("branch", "-f", "main", "HEAD~")
    hooked.run("git", "push", "--all", remote.path, code=1)
    assert hooked.git("rev-parse", "--symbolic-full-name", old) == f"refs/{old}"
    assert hooked.git("branch", "--show-current") == used and hooked.git("status", "-s") == ""
    assert "git branch -m" in hooked.run("git", "push", "--all", remote.path, code=1).stderr
    hooked.git("switch", "-q", "main")
    hooked.sentry("maintain")
    hooked.git("push", "--all", remote.path)
    assert pins(hooked) == [tip, tip] and tip not in remote.git("rev-list", "--all")
