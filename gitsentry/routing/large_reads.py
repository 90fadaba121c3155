"""Pointing an agent to `peek` when it has read a very large file whole."""

from gitsentry.base.events import Event, Tool
from gitsentry.memory.settings import INJECT
from gitsentry.project import Project
from gitsentry.recorder.bodies import flatten
from gitsentry.routing.delivery import Context

LARGE = 40_000  # characters


def advice(project: Project, event: Event, tool: Tool) -> str:
    """Once in a context. A host refuses a read that is larger still."""
    if not (tool.reads or tool.command.startswith("cat ")) or not project.settings.get(INJECT):
        return ""
    output = flatten(tool.output)
    if len(output) < LARGE and not (tool.failed and "exceeds maximum allowed" in output):
        return ""
    with Context(project, event.session, event.agent).telling() as told:
        if "peek" in told:
            return ""
        told.append("peek")
    return (
        "gitsentry: that file is very large. `git sentry peek FILE`, or the `peek` tool, gives "
        "its outline, a range of lines or a pattern's matches for a fraction of the tokens."
    )
