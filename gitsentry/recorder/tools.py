"""Recording a tool call, from a hook or from a program."""

from functools import lru_cache

from gitsentry.base import clock, disk
from gitsentry.base.events import Tool
from gitsentry.base.state import State
from gitsentry.project import Project
from gitsentry.recorder import bodies
from gitsentry.recorder.breaker.attempts import attempt
from gitsentry.recorder.model import Call
from gitsentry.recorder.settings import BODY_LIMIT
from gitsentry.recorder.tape import Tape
from gitsentry.savepoints.identity import marker

OUTPUT_LIMIT = 2000
MAX_PATHS = 200


def record_call(
    project: Project, tape: Tape, tool: Tool, agent: str, savepoint: str, tree: str
) -> Call:
    """`tree` is needed for a failed call: see `attempts.tree_state`."""
    limit, redact = project.settings.get(BODY_LIMIT), project.redact
    paths = list(dict.fromkeys((*(edit.path for edit in tool.edits), *tool.reads)))[:MAX_PATHS]
    if not project.is_global:
        paths = [project.repo.relative(path) or path for path in paths]
    # What a file tool read or wrote is in the file, and in the save points.
    quiet = tool.kind in ("read", "write") and paths and not tool.failed
    call = Call(
        tool.id,
        clock.iso(),
        tool.name,
        tool.kind,
        agent,
        tool.failed,
        tool.duration_ms,
        savepoint,
        tuple(paths),
        offset=offset if isinstance(offset := tool.input.get("offset"), int) else None,
        command=bodies.keep(tool.command, limit, redact),
        input="" if tool.command else bodies.keep(bodies.flatten(tool.input), limit, redact),
        output=""
        if quiet
        else bodies.keep_end(bodies.flatten(tool.output), min(limit, OUTPUT_LIMIT), redact),
    )
    tape.put_call(call, attempt(tool, call.output, tree))
    return call


def current_savepoint(project: Project) -> str:
    """Not `points.latest`, which runs git each time for as long as there is no save point."""
    if project.is_global:
        return ""
    path = marker(project).path
    return _savepoint_in(path, *disk.stamp(path))


@lru_cache(8)
def _savepoint_in(path: str, *stamp: int) -> str:
    return str(State(path).read().get("point", {}).get("id", ""))
