"""Handing memories, rules and skills to the agent without its asking."""

import time

from gitsentry.base import clock
from gitsentry.base.events import Answer, Event, Tool
from gitsentry.config.general import EVERYTHING
from gitsentry.project import Project

_GATE_SECONDS = 600
_GATE = (
    "gitsentry: this project asks for its route before the first change. Call the `route` tool, "
    'or run `git sentry route "<the task>"`, then repeat this call. This is asked only once.'
)


def session_start(project: Project, event: Event, answer: Answer) -> None:
    from gitsentry.routing.delivery import Context

    Context(project, event.session, event.agent).restart(resumed=event.source == "resume")
    if event.source != "compact" and project.level >= EVERYTHING:
        from gitsentry.routing.library import Library

        library = Library(project)
        if not library.absent and not library.is_current():
            project.maintain_soon()  # while the person types


def before_compact(project: Project, event: Event, answer: Answer) -> None:
    """Not every host starts a session again after a compaction, and none does for a subagent."""
    from gitsentry.routing.delivery import Context

    Context(project, event.session, event.agent).restart()


def prompt(project: Project, event: Event, answer: Answer) -> None:
    from gitsentry.memory.settings import INJECT, MAX_TOKENS
    from gitsentry.routing.delivery import Context

    if project.level < EVERYTHING or answer.decision or not project.settings.get(INJECT):
        return
    from gitsentry.routing.route import route

    with Context(project, event.session, event.agent).telling() as told:
        found = route(project, event.text, project.settings.get(MAX_TOKENS), told=told, wait=False)
        told += (item.id for item in found.items)
    if found.text:
        answer.context.append(found.text)


def before_tool(project: Project, event: Event, answer: Answer) -> None:
    tool = event.tool
    if not tool or tool.kind != "write" or answer.decision == "deny" or project.level < EVERYTHING:
        return
    from gitsentry.memory.settings import GATE
    from gitsentry.routing.before_edit import warning_for

    if project.settings.get(GATE) and _route_is_owed(project, event):
        answer.deny(_GATE)
    elif text := warning_for(project, event.session, event.agent, (e.path for e in tool.edits)):
        answer.context.append(text)


def after_tool(project: Project, event: Event, answer: Answer) -> None:
    """A plain `mv` leaves no trace in git's own files."""
    if event.tool and _moves_files(event.tool) and project.level >= EVERYTHING:
        from gitsentry.memory.known_paths import drop_watch
        from gitsentry.memory.renames import track

        track(project, force=True)
        drop_watch(project)


def _moves_files(tool: Tool) -> bool:
    return not tool.failed and not {"mv", "Move-Item"}.isdisjoint(tool.command.split())


def _route_is_owed(project: Project, event: Event) -> bool:
    """True once in a context, so an agent that cannot call `route` still gets on."""
    from gitsentry.routing.delivery import Context

    with Context(project, event.session, event.agent).telling() as told:
        first = "gate" not in told
        told.append("gate")
    asked = project.state("briefing").read().get("asked", "") if first else "9999"
    return bool(asked < clock.iso(time.time() - _GATE_SECONDS))
