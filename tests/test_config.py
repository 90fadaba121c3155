import pytest
from hypothesis import given
from hypothesis import strategies as st

from gitsentry.config import setting
from gitsentry.config.general import AUTO_MAINTAIN, LEVEL, PROTECTED_BRANCHES
from gitsentry.ops.settings import all_settings
from gitsentry.project import Project
from gitsentry.savepoints.settings import INTERVAL, MAX_FILE_SIZE


def test_a_list_grows_by_git_config_add(repo):
    repo.git("config", "--global", "sentry.protectedBranches", "elsewhere")
    for value in ("main", "release, stable"):
        repo.git("config", "--add", "sentry.protectedBranches", value)
    for value in ("2", "4"):
        repo.git("config", "--add", "sentry.level", value)
    settings = repo.project().settings
    assert settings.get(PROTECTED_BRANCHES) == ("main", "release", "stable")
    assert settings.get(LEVEL) == 4


def test_the_nearest_source_wins(repo):
    repo.sentry("config", "level", "2", "--shared")
    assert repo.json("config", "level")["source"] == ".gitsentry.toml"
    repo.sentry("config", "set", "level", "3")
    assert repo.sentry("config", "level").stdout == "3\n"
    assert repo.json("config", "level", env={"GITSENTRY_LEVEL": "4"})["value"] == 4
    assert repo.json("config", "level", "--unset")["value"] == 2


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (["level", "9"], "from 1 to 5"),
        (["level", "-1"], "from 1 to 5"),
        (["levl", "1"], "Did you mean level?"),
        (["savepoints.interval", "30"], "with its unit"),
        (["maintenance.auto", "off", "--shared"], "cannot be shared"),
    ],
)
def test_bad_settings_are_refused(repo, args, cause):
    assert cause in repo.sentry("config", *args, code=2).stderr
    assert "sentry" not in repo.read(".git/config")


def test_writing_the_policy_keeps_comments_and_line_ends(repo):
    repo.write(
        {".gitsentry.toml": "\ufeff# ours\r\n[SavePoints]\r\nmax-file-size = '1k' # small\r\n"}
    )
    repo.sentry("config", "--shared", "savepoints.max_file_size", "2 MB")
    repo.sentry("config", "--shared", "protected_branches", "main, live/*")
    text, settings = repo.read(".gitsentry.toml"), repo.project().settings
    assert "# ours\r\n" in text
    assert "# small\r\n" in text
    assert settings.get(MAX_FILE_SIZE) == 2 << 20
    assert settings.get(PROTECTED_BRANCHES) == ("main", "live/*")


def test_a_cloned_policy_cannot_choose_private_settings(repo, monkeypatch):
    monkeypatch.delenv("GITSENTRY_MAINTENANCE_AUTO")
    repo.write({".gitsentry.toml": "levle = 1\n[maintenance]\nauto = false\n"})
    assert repo.project().settings.get(AUTO_MAINTAIN) is True
    complaints = repo.sentry("config", code=1).stderr
    assert "maintenance.auto in .gitsentry.toml is ignored" in complaints
    assert "did you mean level" in complaints


def test_hooks_keep_the_last_readable_policy(repo):
    repo.sentry("checkpoint")
    repo.write({".gitsentry.toml": "level = 2\n"})
    assert repo.project().level == 2
    repo.write({".gitsentry.toml": "<<<<<<< ours\n"})
    assert Project.open(str(repo.path), lenient=True).settings.get(LEVEL) == 2
    assert "not valid TOML" in repo.hook("Stop")["systemMessage"]
    assert "line 1" in repo.sentry("status", code=2).stderr


def test_no_two_settings_collide():
    keys = [key.replace(".", "").replace("_", "") for key in all_settings()]
    assert len(set(keys)) == len(keys) > 10


@given(st.integers(0, 1 << 45))
def test_sizes_and_durations_are_spelled_as_they_are_read(number):
    assert setting.size(MAX_FILE_SIZE.spell(number)) == number
    assert setting.duration(INTERVAL.spell(number)) == number
