"""`update` with real installers, from local sources. No installer may use an index."""

import json
import os
import shutil
import sys
import sysconfig
import time
import tomllib
import venv

import pytest
import tomlkit

from gitsentry.base.errors import SentryError
from gitsentry.ops.update import settings, source, upgrade
from gitsentry.routing import packages
from tests.sandbox import ROOT, Sandbox, tool

pytestmark = pytest.mark.skipif(os.name != "posix", reason="uses a POSIX environment's layout")
BORROWED = os.path.dirname(os.path.dirname(tomlkit.__file__))
COMMAND = "templates/commands/undo.md"


@pytest.fixture
def upstream(tmp_path, monkeypatch):
    """A copy of the project that builds and runs on the libraries of this environment."""
    for name, value in {"PIP_NO_INDEX": "1", "PIP_NO_COMPILE": "0", "UV_OFFLINE": "1"}.items():
        monkeypatch.setenv(name, value)
    copy = Sandbox.create(tmp_path / "upstream")
    for name in ("gitsentry", "hooks", "models", "templates"):
        shutil.copytree(ROOT / name, copy / name, ignore=shutil.ignore_patterns("__pycache__"))
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    project["build-system"] = {"requires": [], "build-backend": "backend", "backend-path": ["."]}
    project["project"] |= {"dependencies": [], "optional-dependencies": {}}
    wheel = project["tool"]["hatch"]["build"]["targets"]["wheel"]
    wheel["force-include"]["borrowed.pth"] = "borrowed.pth"
    del wheel["shared-data"]
    backend = f"import sys\nsys.path.append({BORROWED!r})\nfrom hatchling.build import *\n"
    files = {"README.md": "", "backend.py": backend, "borrowed.pth": BORROWED}
    copy.commit(files | {"pyproject.toml": tomlkit.dumps(project), ".gitignore": "__pycache__"})
    return copy


def with_pip(repo, folder, what):
    venv.create(folder, symlinks=True)
    own = sysconfig.get_path("purelib", vars={"base": str(folder)})
    os.symlink(f"{BORROWED}/pip", f"{own}/pip")
    repo.run(folder / "bin/python", "-m", "pip", "install", what)


def with_uv(repo, folder, what):
    venv.create(folder, symlinks=True)
    repo.run(tool("uv"), "pip", "install", "--python", folder / "bin/python", what)
    # The borrowed libraries hold pip, which an environment made by uv lacks.
    own = sysconfig.get_path("purelib", vars={"base": str(folder)})
    with open(f"{own}/no-pip.pth", "w") as file:
        print("import sys; sys.modules['pip'] = None", file=file)


def with_uv_tool(repo, folder, what):
    env = {"UV_TOOL_DIR": str(folder / "tools"), "UV_TOOL_BIN_DIR": str(folder / "bin")}
    repo.run(tool("uv"), "tool", "install", "--python", sys.executable, what, env=env)


@pytest.mark.parametrize(
    ("install", "kind"),
    [(with_pip, "git"), (with_uv, "git"), (with_uv_tool, "git"), (with_uv_tool, "clone")],
)
def test_a_new_commit_is_installed_and_the_hooks_are_renewed(
    repo, upstream, tmp_path, install, kind
):
    what = f"git+{upstream.path.as_uri()}"
    if kind == "clone":
        upstream.git("clone", "-q", ".", what := tmp_path / "clone")
    install(repo, tmp_path / "env", what)
    env = {"PATH": f"{tmp_path}/env/bin:{os.environ['PATH']}"}
    repo.sentry("init", "--agent", "claude", env=env)
    assert not repo.json("update", env=env)["updated"]

    upstream.commit({COMMAND: upstream.read(COMMAND) + "A newer line.\n"})
    assert repo.json("update", "--check", env=env, code=1)["available"]
    assert "A newer line." not in repo.read(".claude/commands/sentry/undo.md")
    assert repo.json("update", env=env)["renewed"] == [str(repo.path)]
    assert "A newer line." in repo.read(".claude/commands/sentry/undo.md")
    assert "up to date" in repo.sentry("update", "--check", env=env).stdout


@pytest.fixture
def record(tmp_path, monkeypatch):
    """Sets what the installer is said to have recorded."""
    (folder := tmp_path / "git_sentry-1.dist-info").mkdir()
    (folder / "METADATA").write_text("Name: git-sentry\nVersion: 1\n")
    monkeypatch.syspath_prepend(tmp_path)
    return lambda **fields: (folder / "direct_url.json").write_text(json.dumps(fields))


def from_git(record, remote, ref=None):
    commit = remote.git("rev-parse", "HEAD")
    asked = {"requested_revision": ref} if ref else {}
    record(url=remote.path.as_uri(), vcs_info={"vcs": "git", "commit_id": commit, **asked})


def test_an_install_from_an_index_is_refused(record):
    with pytest.raises(SentryError, match="PyPI package of that name is another tool"):
        upgrade.update([])


def test_a_source_that_is_gone_is_named(record, tmp_path):
    record(url=(tmp_path / "my clone").as_uri(), dir_info={})
    with pytest.raises(SentryError, match="my clone, which is gone"):
        upgrade.update([])


def test_a_branch_moves_and_a_tag_or_a_commit_does_not(repo, record):
    repo.git("tag", "-am", "One", "v1")
    origins = {}
    for ref in ("main", "v1", repo.git("rev-parse", "--short", "HEAD"), "gone"):
        from_git(record, repo, ref)
        origins[ref] = source.recorded()
    repo.commit({"new": ""})
    with pytest.raises(SentryError, match="no longer has gone"):
        source.has_moved(origins.pop("gone"))
    assert [source.has_moved(origin) for origin in origins.values()] == [True, False, False]


def test_a_clone_with_commits_of_its_own_is_left_alone(repo, record, tmp_path):
    repo.commit({"pyproject.toml": '[project]\nname = "git-sentry"\nversion = "1"\n'})
    repo.git("clone", "-q", ".", tmp_path / "clone")
    own = (clone := Sandbox(tmp_path / "clone")).commit({"mine": ""})
    record(url=clone.path.as_uri(), dir_info={"editable": True})
    assert upgrade.check().available is False
    repo.commit({"theirs": ""})
    with pytest.raises(SentryError, match="cannot be fast-forwarded"):
        upgrade.update([])
    assert clone.git("rev-parse", "HEAD") == own


def test_nothing_is_checked_until_the_user_asks(repo, record, tmp_path, monkeypatch):
    (remote := Sandbox.create(tmp_path / "remote")).commit({"a": ""})
    from_git(record, remote)
    remote.commit({"b": ""})
    repo.commit({".gitsentry.toml": '[update]\ncheck_every = "1d"\n'})  # not the user's word
    upgrade.check_if_due(repo.project())
    assert not settings.schedule(repo.project()).read()

    repo.git("config", "sentry.update.check-every", "1d")
    upgrade.check_if_due(repo.project())
    assert "git sentry update" in settings.notices(repo.project())[0]
    monkeypatch.setattr(settings, "installed_stamp", lambda: [1])
    assert not settings.notices(repo.project())


def test_skills_are_updated_on_a_schedule_only_if_asked(repo, tmp_path, monkeypatch):
    skill = "---\nname: deploy\ndescription: How to deploy\n---\n"
    first = (skills := Sandbox.create(tmp_path / "skills")).commit({"deploy/SKILL.md": skill})
    packages.add(repo.project(), str(skills.path))

    def pin():
        upgrade.update_skills_if_due(repo.project())
        return packages.installed(repo.project())[0].commit

    second = skills.commit({"a.md": "a"})
    assert pin() == first
    repo.git("config", "sentry.update.skills-every", "7d")
    assert pin() == second
    third, later = skills.commit({"b.md": "b"}), time.time() + 8 * 86400
    assert pin() == second
    monkeypatch.setattr(time, "time", lambda: later)
    assert pin() == third
