"""A user's own secret rules hold in error messages too."""

import pytest

from gitsentry.base.errors import SentryError
from gitsentry.base.events import Event
from gitsentry.hosts import pipeline
from tests.parity.harness import dashboard, mcp
from tests.parity.work import OWN_SECRET, work


def test_errors_are_redacted_by_them(repo, monkeypatch):
    def step(*_):
        raise SentryError(f"cannot use {OWN_SECRET}")

    work(repo)
    said = [repo.sentry("restore", OWN_SECRET, code=2).stderr]
    for way in (mcp("restore", id=OWN_SECRET), dashboard("restore", id=OWN_SECRET)):
        with pytest.raises(AssertionError) as failure:
            way.ask(repo)
        said.append(str(failure.value))
    monkeypatch.setattr(pipeline, "agent_steps", lambda _: {"failing": step})
    said += pipeline.answer_agent(Event("turn_end", "claude", "s", str(repo.path))).notices
    repo.project().report_fault("sync", f"refused {OWN_SECRET}")
    said += [fault["message"] for fault in repo.project().faults().values()]
    assert len(said) == 6
    assert all("[REDACTED:acme-key]" in text and OWN_SECRET not in text for text in said), said


def test_an_error_is_still_told_when_they_cannot_be_read(repo):
    repo.write({".gitsentry.toml": "[secrets"})
    assert "not valid TOML" in repo.sentry("status", code=2).stderr
