import os
from pathlib import Path

import pytest

from gitsentry.memory.embedding import models
from gitsentry.project import Project
from tests.sandbox import missing, tool

# Read on import, before each test's HOME and GITSENTRY_* variables are replaced.
MODELS = os.environ.get("GITSENTRY_MODEL_DIR") or str(
    Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "gitsentry-test-models")
)


@pytest.fixture(autouse=True)
def no_download(home, monkeypatch):
    """Without the `model` fixture, search is by keywords."""
    monkeypatch.setenv("GITSENTRY_MODEL_DOWNLOAD", "false")


@pytest.fixture
def model(home, monkeypatch):
    """The real default model, downloaded once and kept between runs."""
    monkeypatch.setenv("GITSENTRY_MODEL_DIR", MODELS)
    found = models.configured(Project.user_wide())
    if not found.present:
        models.pull(found)
    return found


@pytest.fixture(scope="session")
def postgres():
    from tests.memory.team.postgres import Postgres

    with Postgres(tool("initdb")) as server:
        if not server.has_pgvector():
            missing("pgvector")
        yield server


@pytest.fixture
def team_url(postgres):
    return postgres.new_database()
