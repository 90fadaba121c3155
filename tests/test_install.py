"""Installed outside the checkout. The dependencies are borrowed, so no index is needed."""

import os
import shutil
import subprocess
import sys
import sysconfig
import venv

import pytest

from tests.hosts.scenery import refuses_a_secret
from tests.sandbox import ROOT, Sandbox, tool

pytestmark = pytest.mark.skipif(os.name != "posix", reason="uses a POSIX environment's layout")
SOURCE = ["gitsentry", "hooks", "models", "templates", "docs"]
BARE = "/usr/bin:/bin"


@pytest.fixture
def source(tmp_path):
    source = Sandbox.create(tmp_path / "source")
    for name in SOURCE:
        shutil.copytree(ROOT / name, source / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source / name)
    source.commit({})
    return source


def install(folder, what):
    venv.create(folder, symlinks=True)
    packages = sysconfig.get_path("purelib", vars={"base": str(folder)})
    with open(f"{packages}/borrowed.pth", "w") as file:
        print(sysconfig.get_path("purelib"), file=file)
    options = ["-qI", "--no-deps", "--no-index", "--no-build-isolation", "--no-compile"]
    subprocess.run([folder / "bin/python", "-m", "pip", "install", *options, what], check=True)
    return {"PATH": f"{folder}/bin:{os.path.dirname(shutil.which('git'))}:{BARE}"}


def test_from_a_wheel_built_from_the_source_archive(repo, source, tmp_path):
    source.run(sys.executable, "-m", "build", "--no-isolation", "-o", tmp_path / "dist")
    (wheel,) = (tmp_path / "dist").glob("*.whl")
    env = install(tmp_path / "env", wheel)
    shutil.rmtree(source.path)
    where = repo.run(tmp_path / "env/bin/python", "-c", "import gitsentry as g; print(g.__file__)")
    assert where.stdout.startswith(str(tmp_path / "env"))

    repo.sentry("init", "--agent", "claude", env=env)
    repo.sentry("scaffold", env=env)
    repo.sentry("model", "list", env=env)
    repo.sentry("checkpoint", env=env)
    repo.git("clean", "-fdq")
    repo.sentry("undo", env=env)
    assert (repo / "TASKS.md").exists()
    assert refuses_a_secret(repo, env={"PATH": f"{os.path.dirname(shutil.which('git'))}:{BARE}"})
    assert repo.json("doctor", env=env)["ok"]
    tool("man")
    assert "GIT-SENTRY(1)" in repo.sentry("--help", env=env | {"MANPATH": ""}).stdout


def test_from_a_git_url_then_into_another_environment(repo, source, tmp_path):
    url = f"git+{source.path.as_uri()}"
    env = install(tmp_path / "first", url)
    repo.sentry("init", "--agent", "claude", env=env)
    repo.sentry("remember", "Refunds must be idempotent", env=env)
    shutil.rmtree(tmp_path / "first")
    env = install(tmp_path / "second", url)
    assert refuses_a_secret(repo, env=env)
    repo.sentry("doctor", "--fix", env=env)
    assert str(tmp_path / "second") in repo.read(".claude/settings.local.json")
    assert "idempotent" in repo.sentry("log", env=env).stdout
    repo.sentry("uninstall", env=env)
    assert not refuses_a_secret(repo, env=env)
