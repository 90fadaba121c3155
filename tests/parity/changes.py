"""Changes, reverting and the reason for a line."""

from tests.changes.agents import Agent
from tests.parity.harness import Case, cli, mcp

BRIEF = ("id", "time", "cause", "session", "prompt", "summary", "files", "uncertain")


def worked(repo):
    agent = Agent(repo, "session-ann")
    agent.prompt("Greet the world")
    agent.edit("src/app.py", "hello", "hello, world")
    repo.write({"notes.txt": "mine\n"})


def brief(changes):
    return [{name: change[name] for name in BRIEF} for change in changes]


CASES = [
    Case(
        "changes",
        [cli("changes").showing(brief), mcp("changes")],
        lambda found: [change["files"] for change in found] == [["notes.txt"], ["src/app.py"]],
        worked,
    ),
    Case(
        "revert",
        [cli("revert", "-n", "--prompt", "last"), mcp("revert", prompt="last", dry_run=True)],
        lambda result: result["written"] == ["src/app.py"],
        worked,
    ),
    Case(
        "why",
        [cli("why", "src/app.py:1"), mcp("why", path="src/app.py", line=1)],
        lambda found: (found["session"], found["prompt"]) == ("session-ann", "Greet the world"),
        worked,
    ),
]
