import pytest

from gitsentry.changes import timeline
from gitsentry.changes.blame import blame
from gitsentry.changes.settle import save_present, settle_changes
from tests.changes.agents import Agent

CODE = "".join(f"def part_{n}(value):\n    return value * {n}\n\n\n" for n in range(1, 7))


@pytest.fixture
def box(repo):
    repo.commit({"code.py": CODE, ".gitignore": ".env\n*.log\n*.db\n"}, "Code")
    return repo


@pytest.fixture
def ann(box):
    agent = Agent(box, "session-ann")
    agent.prompt("Tidy the code")
    return agent


@pytest.fixture
def bob(box):
    agent = Agent(box, "session-bob")
    agent.prompt("Add the totals")
    return agent


def changes(box):
    """Oldest first."""
    project = box.project()
    save_present(project)
    settle_changes(project)
    return timeline.find(project)[::-1]


def authors(box, path="code.py"):
    """The lines that agents wrote, each with the end of its session's id."""
    found = blame(box.project(), path)
    return [
        (found.text.lines[line.number].decode().strip(), line.step.session.removeprefix("session-"))
        for line in found.lines
        if line.step
    ]


def by_hand(box, old, new, path="code.py"):
    assert old in box.read(path)
    box.write({path: box.read(path).replace(old, new)})
