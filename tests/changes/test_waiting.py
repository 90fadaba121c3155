import time

from gitsentry.changes.calls import is_writing
from gitsentry.ops.changes import changes
from gitsentry.savepoints.checkpoint import checkpoint
from tests.changes.agents import Agent


def test_a_refused_edit_holds_up_no_save_of_a_persons_work(repo, monkeypatch):
    agent, project, now = Agent(repo, "s1"), repo.project(), time.time()
    agent.prompt()
    agent.begin("Write", file_path="src/app.py", content="refused\n")
    assert is_writing(project)
    monkeypatch.setattr(time, "time", lambda: now + 60)
    assert not is_writing(project)
    repo.write({"README.md": "by hand\n"})
    checkpoint(project, reason="watch")
    assert [listed.change.cause for listed in changes(project)] == ["person"]
    agent.begin("Bash", command="make")
    monkeypatch.setattr(time, "time", lambda: now + 120)
    assert is_writing(project)
