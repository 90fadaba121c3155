import os
import random
import re
import sys
from fnmatch import fnmatch
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from gitsentry.project.inventory import INVENTORY
from tests import residents
from tests.sandbox import Sandbox

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

_OUTSIDE = ("GIT_", "GITSENTRY_", "CLAUDE", "ANTHROPIC", "OPENAI", "AWS_", "XDG_", "OTEL_", "PG")


def pytest_addoption(parser):
    parser.addoption("--resident", choices=["on", "kills"], help="run hooks through residents")


@pytest.fixture(scope="session")
def shared_cache(tmp_path_factory):
    """Compiled rules are costly and hold no state, so the tests share them."""
    return tmp_path_factory.mktemp("cache")


@pytest.fixture(autouse=True)
def home(tmp_path_factory, shared_cache, monkeypatch):
    """Every test gets its own HOME, and none of the machine's git or agent settings."""
    home = tmp_path_factory.mktemp("home")
    for name in list(os.environ):
        if name.startswith(_OUTSIDE) and name != "GIT_SSL_CAINFO":
            monkeypatch.delenv(name)
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
    for name, value in {
        "HOME": home,
        "USERPROFILE": home,
        "XDG_CACHE_HOME": shared_cache,
        "GIT_CONFIG_NOSYSTEM": 1,
        "GITSENTRY_MAINTENANCE_AUTO": "false",
        "GITSENTRY_MODEL_DOWNLOAD": "false",
        "GITSENTRY_RESIDENT": 0,
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "PYTHON_KEYRING_BACKEND": "keyring.backends.fail.Keyring",
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_ACCESS_KEY_ID": "dummy",
        "AWS_SECRET_ACCESS_KEY": "dummy",
    }.items():
        monkeypatch.setenv(name, str(value))
    (home / ".gitconfig").write_text(
        "[user]\nname = Test\nemail = test@example.invalid\n[init]\ndefaultBranch = main\n"
        '[protocol "file"]\nallow = always\n'
    )
    monkeypatch.chdir(home)  # never this checkout
    return home


@pytest.fixture(autouse=True)
def resident_option(home, request, tmp_path_factory, monkeypatch):
    if not (mode := request.config.getoption("--resident")):
        yield
        return
    residents.allow(monkeypatch, folder := tmp_path_factory.mktemp("run"))
    chance = random.Random(request.node.nodeid) if mode == "kills" else None
    monkeypatch.setattr(Sandbox, "run", residents.through_residents(Sandbox.run, chance))
    yield
    residents.end_all(folder)


@pytest.fixture
def empty(tmp_path):
    """A repository with no commit."""
    yield Sandbox.create(tmp_path / "repo")
    for path in (tmp_path / "repo/.git/sentry").glob("*"):
        name = re.sub("-(wal|shm|journal)$", "", path.name)
        assert any(fnmatch(name, known) for known in INVENTORY), f"list {name} in the inventory"


@pytest.fixture
def repo(empty):
    """A repository with one commit and no hooks."""
    empty.commit({"README.md": "# Demo\n", "src/app.py": "print('hello')\n"}, "Start")
    return empty
