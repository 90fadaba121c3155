"""Publishing and searching across repositories, on a real PostgreSQL."""

import json
from contextlib import contextmanager
from hashlib import sha256

import psycopg
import pytest

from gitsentry import Brain
from gitsentry.memory.forget import forget
from gitsentry.memory.remember import remember
from gitsentry.memory.team import schema
from gitsentry.ops.handoff import handoff
from tests.sandbox import Sandbox
from tests.session.agent import Agent

BILLED = "Customers were billed twice in Zanzibar"


@pytest.fixture
def shop(repo, team_url):
    repo.git("remote", "add", "origin", "git@example.invalid:acme/shop.git")
    repo.sentry("import", "-", input=json.dumps({"id": "billed", "text": BILLED}))
    repo.sentry("team", "connect", team_url)
    return repo


@pytest.fixture
def reader(tmp_path, team_url):
    other = Sandbox.create(tmp_path / "reader")
    other.sentry("team", "connect", team_url)
    return other


def found(repo, query):
    return [(hit["source"], hit["text"]) for hit in repo.json("recall", query, "--team")]


def everything(url):
    """All of the server's rows as lower-case text."""
    with psycopg.connect(url, options="-c bytea_output=escape") as db:
        query = "SELECT tablename FROM pg_tables WHERE schemaname = %s"
        tables = [name for (name,) in db.execute(query, (schema.NAME,))]
        rows = [db.execute(f"SELECT t::text FROM {schema.NAME}.{n} t").fetchall() for n in tables]
    return str(rows).lower()


@contextmanager
def stopped(postgres):
    postgres.stop()
    try:
        yield
    finally:
        postgres.start()


def test_publishing_needs_consent(shop, team_url):
    assert "will see the text" in shop.sentry("team", "publish", code=1).stderr
    shop.sentry("reindex", "--team", code=1)
    shop.write({".gitsentry.toml": "[team]\npublish = true\n"})
    shop.sentry("maintain", code=None)
    shop.sentry("recall", "billed", "--team", code=None)
    assert "zanzibar" not in everything(team_url)


def test_consent_does_not_carry_to_another_server(shop, postgres):
    shop.sentry("team", "publish", "--yes")
    assert not shop.json("team", "connect", url := postgres.new_database())["publishing"]
    shop.sentry("maintain")
    assert "zanzibar" not in everything(url)


def test_repositories_find_each_others_records(shop, reader, model):
    assert shop.json("team", "publish", "--yes")["embedded"] == 1
    reader.sentry("import", "-", input='{"id": "billed", "text": "The logo has two colours"}')
    reader.sentry("team", "publish", "--yes", "--name", "site")
    assert found(reader, "duplicate payment")[0] == ("acme/shop", BILLED)
    assert found(shop, "branding")[0] == ("site", "The logo has two colours")
    assert shop.json("reindex", "--team")["records"] == 1
    shop.sentry("team", "withdraw")
    assert [member["name"] for member in shop.json("team", "status")["repositories"]] == ["site"]


@pytest.mark.parametrize("opted_in", [False, True])
def test_a_session_is_published_only_by_choice(shop, reader, team_url, opted_in):
    shop.git("config", "user.name", "Ada")
    shop.git("config", "sentry.team.shareSessions", str(opted_in))
    agent = Agent(shop)
    agent.start("Refund the customers, as Quentin is leaving")
    agent.write("pay.py")
    handoff(shop.project(), "The wombat test is flaky", session="s1")
    agent.end()
    shop.sentry("team", "publish", "--yes")
    assert ("quentin" in everything(team_url)) == opted_in
    assert "by Ada" in reader.sentry("recall", "wombat", "--team").stdout


def test_only_the_projects_knowledge_is_sent(shop, team_url):
    token = "ghp_" + sha256(b"token").hexdigest()[:36]
    shop.sentry("remember", f"The deploy uses {token}")
    shop.sentry("remember", "--global", "My diary")
    shop.sentry("import", "-", input='{"kind": "block", "text": "Blocked a wombat"}')
    shop.sentry("team", "publish", "--yes")
    held = everything(team_url)
    assert [word in held for word in ("deploy", token[4:], "diary", "wombat")] == [1, 0, 0, 0]


def test_a_write_starts_the_publishing(shop, monkeypatch):
    shop.sentry("team", "publish", "--yes")
    project, runs = shop.project(), []
    monkeypatch.setattr(project, "maintain_soon", lambda: runs.append(1))
    forget(project, remember(project, "Refunds take a day").id)
    assert len(runs) == 2


def test_an_erasure_reaches_the_server_at_once_and_stays(shop, tmp_path, team_url, model):
    shop.sentry("team", "publish", "--yes")
    backup = shop.sentry("export").stdout
    assert "zanzibar" in everything(team_url)
    assert shop.json("erase", "billed")["team_fault"] == ""
    assert "zanzibar" not in everything(team_url)
    late = Sandbox.create(tmp_path / "late")
    late.sentry("import", "-", input=backup)
    late.sentry("team", "connect", team_url)
    late.sentry("team", "publish", "--yes", "--name", "acme/shop")
    assert "zanzibar" not in everything(team_url)


def test_a_server_that_is_down_stops_nothing_and_is_caught_up(shop, reader, postgres, team_url):
    shop.sentry("team", "publish", "--yes")
    with stopped(postgres):
        shop.sentry("remember", "Refund webhooks arrive out of order", "--kind", "incident")
        assert "still on the team's server" in shop.sentry("erase", "billed").stdout
        shop.sentry("maintain")
        assert "team index" in shop.project().faults()
        assert len(shop.json("recall", "refund")) == 1
        reply = shop.hook("UserPromptSubmit", prompt="why do refund webhooks arrive late?")
        assert "out of order" in reply["additionalContext"]
        assert "Local search is unaffected" in shop.sentry("recall", "x", "--team", code=2).stderr
    assert shop.json("team", "status")["behind"]
    shop.sentry("maintain")
    assert found(reader, "refund") == [("acme/shop", "Refund webhooks arrive out of order")]
    assert "zanzibar" not in everything(team_url)
    assert "team index" not in shop.project().faults()


def test_an_open_brain_reconnects(shop, postgres):
    shop.sentry("team", "publish", "--yes")
    with Brain.open(shop.path) as brain:
        before = brain.recall("billed", team=True)
        with stopped(postgres):
            pass
        assert brain.recall("billed", team=True) == before != []


def test_another_model_falls_back_to_keywords(shop, reader, model):
    shop.sentry("team", "publish", "--yes")
    reader.git("config", "sentry.model.pooling", "cls")
    done = reader.sentry("recall", "billed", "--team")
    assert BILLED in done.stdout
    assert "another model" in done.stderr


def test_a_password_in_the_url_is_refused_unprinted(repo, team_url):
    for url in (team_url.replace("sentry@", "sentry:hunter2@"), "hunter2"):
        assert "hunter2" not in repo.sentry("team", "connect", url, code=2).stderr
    assert "hunter2" not in repo.read(".git/config")
