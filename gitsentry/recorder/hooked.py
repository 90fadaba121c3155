"""Recording what an agent host's hooks report."""

import os
from contextlib import suppress

from gitsentry.base import clock
from gitsentry.base.events import Event, Tool
from gitsentry.config.general import AUTO_MAINTAIN
from gitsentry.project import Project
from gitsentry.recorder import bodies, following
from gitsentry.recorder.model import Prompt
from gitsentry.recorder.nudges import SMALL_TALK, is_nudge
from gitsentry.recorder.settings import BODY_LIMIT
from gitsentry.recorder.tape import Tape
from gitsentry.recorder.transcripts.hosts import HOSTS, format_of

LAST_MESSAGE_LIMIT = 1500
_AFTER_A_WAIT = ("session_start", "prompt", "session_end")


def record(project: Project, tape: Tape, event: Event, savepoint: str) -> bool:
    """All but the tool calls. Returns whether part of a transcript is left unread."""
    tape.open(host=event.host, name=event.host, worktree=project.repo.worktree)
    state = tape.state
    if "imported" in state and "clock" not in state:  # resumed, and now with hooks
        state.update(hooked=clock.iso(), worktree=project.repo.worktree)
    tape.touch(waited=event.kind in _AFTER_A_WAIT or state.get("idle", False))
    state.update(ended=event.kind == "session_end", idle=event.kind == "turn_end")
    if tape.is_new or event.kind in ("session_start", "prompt", "turn_end"):
        state["branch"] = project.repo.head().branch or ""
    if not event.agent:
        facts = {"model": event.model, "window": event.window}
        state.update({name: value for name, value in facts.items() if value})
    if tape.is_new and (traceparent := os.environ.get("TRACEPARENT")):
        state["traceparent"] = traceparent[:200]
    if tape.is_new and event.source in ("fork", "resume"):
        state["continues"] = True
    if event.kind == "prompt":
        text = bodies.keep(event.text, project.settings.get(BODY_LIMIT), project.redact)
        tape.put_prompt(Prompt(clock.iso(), text))
        tape.clear_slate()
        # Until the agent does something, its reply to "thanks" is no outcome.
        state["nudged_at"] = state.get("calls", 0) if is_nudge(event.text) else None
    elif event.kind == "before_compact" and not event.agent:
        tape.add("compactions")
    elif event.kind == "turn_end" and event.text and not event.agent and _tells(tape, event):
        limit = min(project.settings.get(BODY_LIMIT), LAST_MESSAGE_LIMIT)
        state["last_message"] = bodies.keep(event.text, limit, project.redact)
        tape.answer_prompt(state["last_message"])
    behind = _read_transcripts(project, tape, event, savepoint)
    if event.kind == "session_start" and event.source == "compact" and not event.agent:
        state["context_tokens"] = 0
    return behind


def _tells(tape: Tape, event: Event) -> bool:
    idle = tape.state.get("nudged_at") == tape.state.get("calls", 0)
    return not (idle and tape.state.get("last_message") and len(event.text) <= SMALL_TALK)


def new_calls(tape: Tape, event: Event) -> list[Tool]:
    """A batch repeats the calls that were reported one by one, and adds those that never ran."""
    if event.kind == "after_tool" and event.tool:
        if not event.tool.id:
            tape.state["unnamed_calls"] = True
        return [] if event.tool.id and tape.has_call(event.tool.id) else [event.tool]
    unnamed = tape.state.get("unnamed_calls")
    return [tool for tool in event.batch if not (tape.has_call(tool.id) if tool.id else unnamed)]


def _read_transcripts(project: Project, tape: Tape, event: Event, savepoint: str) -> bool:
    if event.host not in HOSTS:
        return False
    subagents = event.kind != "after_tool" and not event.agent
    sources = format_of(event.host).live(
        tape.id, event.transcript, event.agent, subagents=subagents
    )
    if not sources or not sources[0].path:
        return False
    if not sources[0].agent:
        tape.state["transcript"] = sources[0].path
    if event.agent and event.agent_transcript:
        sources[-1] = sources[-1]._replace(path=event.agent_transcript)
    patient, behind = not project.settings.get(AUTO_MAINTAIN), False
    for source in sources:
        cursor = following.Cursor(project, tape, source, savepoint=savepoint)
        behind |= not patient and cursor.skip_backlog()
        with suppress(OSError):  # a later hook, or maintenance, reads on
            behind |= cursor.read(None if patient else 2 * following.BACKLOG)
    return behind
