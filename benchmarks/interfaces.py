"""Every feature through each of its interfaces, in a small project and in a large one."""

import argparse
import itertools
import json
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any

from anyio.from_thread import BlockingPortal, start_blocking_portal
from mcp import Client, StdioServerParameters

from benchmarks.recall_quality import scratch_with_model
from benchmarks.recall_speed import filled
from benchmarks.timing import edit, make_repository, race, report, run
from gitsentry.mcp import tools
from gitsentry.project import Project

QUERY = "what went wrong the last time someone touched payments?"
SOURCE = "pkg0/mod0/file0.py"
# Each tool's arguments, and the command that does the same.
TOOLS: dict[str, tuple[dict[str, Any], list[str]]] = {
    "checkpoint": ({}, ["checkpoint"]),
    "restore": ({}, ["undo"]),
    "check_git": ({}, ["status"]),
    "check_context": ({}, ["context"]),
    "check_rules": ({}, ["rules", "check"]),
    "size_task": ({"command": "rm -r pkg0"}, ["risk", "--command", "rm -r pkg0"]),
    "scan_security": ({"paths": [SOURCE]}, ["scan", SOURCE]),
    "remember": ({"text": QUERY}, ["remember", QUERY]),
    "recall": ({"query": QUERY}, ["recall", QUERY]),
    "route": ({"text": QUERY}, ["route", QUERY]),
    "recall_context": ({}, ["wake"]),
    "handoff": ({}, ["handoff"]),
    "peek": ({"path": SOURCE}, ["peek", SOURCE]),
    "changes": ({}, ["changes"]),
    "why": ({"path": SOURCE, "line": 1}, ["why", f"{SOURCE}:1"]),
    "locate": ({"text": QUERY}, ["locate", QUERY]),
    "symbol": ({"name": "value_1"}, ["symbol", "value_1"]),
    "health": ({}, ["doctor"]),
}
COMMANDS = [
    "checkpoints",
    "lost",
    "diff",
    "log",
    "sessions",
    "stats",
    "statusline",
    "verify",
    "sync",
]
_calls = itertools.count()


class Place:
    """A project with everything switched on, and its MCP server."""

    def __init__(self, path: Path, files: int, records: int) -> None:
        self.path = path
        filled(path, records)
        self.files = make_repository(path, files)
        self.sentry("init", "--agent", "claude")
        self.sentry("sync", "init", f"{path}-remote")
        self.sentry("config", "sync.auto", "false")
        self.project = Project.open(str(path))

    def connect(self, stack: ExitStack, portal: BlockingPortal) -> None:
        server = StdioServerParameters(
            command="git-sentry", args=["mcp"], cwd=self.path, env=dict(os.environ)
        )
        client = stack.enter_context(portal.wrap_async_context_manager(Client(server)))
        self._call = partial(portal.call, client.call_tool)

    def sentry(self, *args: str) -> None:
        run("git", "sentry", *args, cwd=self.path, input="{}", ok=(0, 1))

    def mcp(self, tool: str) -> None:
        result = self._call(tool, TOOLS[tool][0])
        assert not result.is_error, result

    def python(self, tool: str) -> None:
        next(f for f in tools.TOOLS if f.__name__ == tool)(self.project, **TOOLS[tool][0])

    def hook(self, event: str, **fields: object) -> None:
        names = {"hook_event_name": event, "session_id": "s", "tool_use_id": str(next(_calls))}
        payload = json.dumps(names | fields | {"cwd": str(self.path)})
        argv = (sys.executable, "-EP", "-m", "gitsentry", "hook", "claude", "--from", "local")
        assert "failed" not in run(*argv, cwd=self.path, input=payload)


def hooks() -> Iterator[tuple[str, Callable[[Place], None]]]:
    def bash(command: str) -> dict[str, object]:
        return {"tool_name": "Bash", "tool_input": {"command": command}}

    write = {"tool_name": "Write", "tool_input": {"file_path": SOURCE, "content": "x = 1\n" * 99}}
    events: dict[str, dict[str, object]] = {
        "SessionStart": {"source": "startup"},
        "UserPromptSubmit": {"prompt": QUERY},
        "PreToolUse, read-only": bash("git status"),
        "PreToolUse, a script": bash("make test"),
        "PreToolUse, a write": write,
        "PostToolUse": bash("make test") | {"tool_response": {"stdout": "test passed\n" * 200}},
        "PostToolBatch": {"tool_calls": []},
        "Stop": {"last_assistant_message": "The tests pass now."},
        "SessionEnd": {"reason": "other"},
    }
    for name, fields in events.items():
        yield name, partial(Place.hook, event=name.partition(",")[0], **fields)


def main(argv: list[str]) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, default=50_000)
    parser.add_argument("--records", type=int, default=100_000)
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args(argv)
    with scratch_with_model() as folder, start_blocking_portal() as portal, ExitStack() as stack:
        os.environ["PYTHON_KEYRING_BACKEND"] = "keyring.backends.fail.Keyring"
        small = Place(folder / "small", 1000, 1000)
        large = Place(folder / "large", options.files, options.records)
        for place in (small, large):
            place.connect(stack, portal)

        def timed(work: Callable[[Place], object]) -> str:
            places = {"small": small, "large": large}
            rivals = {name: partial(work, place) for name, place in places.items()}
            ms = race(dict(rivals), options.rounds, lambda name: edit(places[name].files))
            return f"{ms['small']:.0f} / {ms['large']:.0f}"

        for name, work in hooks():
            report(f"Agent hook: {name}", timed(work))
        commit = ("git", "commit", "-qam", "Edit")
        report("`git commit -a` with its hooks", timed(lambda p: run(*commit, cwd=p.path)))
        for tool, (_, words) in TOOLS.items():
            cli = timed(lambda place, words=words: place.sentry(*words))
            mcp, python = (timed(partial(way, tool=tool)) for way in (Place.mcp, Place.python))
            report(f"`{words[0]}`; tool `{tool}`", f"CLI {cli}; MCP {mcp}; Python {python}")
        for command in COMMANDS:
            report(f"`{command}`", f"CLI {timed(lambda place, c=command: place.sentry(c))}")
        ways = {way: partial(getattr(small, way), "peek") for way in ("mcp", "python")}
        ms = race(dict(ways), 200)
        report("What a warm MCP call adds", f"{ms['mcp'] - ms['python']:.1f} ms", "≤ 5 ms")


if __name__ == "__main__":
    main(sys.argv[1:])
