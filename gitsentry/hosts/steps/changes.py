"""Noting when each call and prompt begins and ends, so that every change has its cause."""

import os

from gitsentry.base.events import Answer, Event, Tool
from gitsentry.changes import calls
from gitsentry.changes.live import live_sessions
from gitsentry.changes.model import TAKEN_BACK
from gitsentry.guard.exposure import projects
from gitsentry.guard.gate import OWN_TOOLS
from gitsentry.project import Project
from gitsentry.shell.call import UNKNOWN
from gitsentry.shell.git_call import subcommand
from gitsentry.shell.readonly import changes_nothing
from gitsentry.shell.walk import trace


def note_session(project: Project, event: Event, answer: Answer) -> None:
    if event.session and answer.decision != "deny":
        calls.note_session(project, event)


def tell_of_reverts(project: Project, event: Event, answer: Answer) -> None:
    if not event.session or answer.decision:
        return
    if project.session_state(event.session, TAKEN_BACK).read():
        from gitsentry.changes import taken_back  # few prompts follow a revert

        if said := taken_back.notice(project, event.session):
            answer.context.append(project.redact(f"gitsentry: {said}"))


def begin_call(project: Project, event: Event, answer: Answer) -> None:
    """It comes after the guard, which has saved the state before the call."""
    if not (tool := event.tool) or answer.decision == "deny":
        return
    for owner in _affected(project, event, tool):
        calls.begin(owner, event, tool)
        if _has_company(owner, event):
            _tell_of_others(owner, event, tool, answer)


def end_call(project: Project, event: Event, answer: Answer) -> None:
    if not (tool := event.tool):
        return
    for owner in _affected(project, event, tool):
        calls.end(owner, event, tool)
        if tool.kind != "write" and _has_company(owner, event):
            _tell_of_others(owner, event, tool, answer)


def _has_company(project: Project, event: Event) -> bool:
    return any(other.id != event.session for other in live_sessions(project))


def _tell_of_others(project: Project, event: Event, tool: Tool, answer: Answer) -> None:
    from gitsentry.changes import overlap  # most sessions work alone

    if event.kind == "before_tool":
        said = overlap.before_call(project, event.session, tool, os.path.realpath(event.cwd))
    else:
        said = overlap.after_call(project, event.session, tool)
    answer.context += [project.redact(f"gitsentry: {text}") for text in said]


def _affected(project: Project, event: Event, tool: Tool) -> list[Project]:
    """The working trees that a call may change: its own, and any other that it reaches into."""
    cwd = os.path.realpath(event.cwd)
    if not event.session or tool.name.startswith(OWN_TOOLS):
        return []
    folders = {os.path.dirname(edit.path) for edit in tool.edits}
    for call in trace(tool.command, cwd, tool.dialect).calls if tool.kind == "shell" else ():
        if not call.remote and not changes_nothing(call):
            folders.add(subcommand(call)[2] if call.program == "git" else call.cwd)
    found = projects(project, sorted(folder for folder in folders if UNKNOWN not in folder))
    return list(dict.fromkeys([project, *found.values()]))
