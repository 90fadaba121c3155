"""Cursor's payloads and answers."""

import os

from gitsentry.base.events import Answer, Event, EventKind
from gitsentry.base.tools import Json
from gitsentry.hosts.foreign import read_event

CAN_ASK = False  # preToolUse accepts "ask" and then runs the tool
EVENTS: dict[str, EventKind] = {
    "sessionStart": "session_start",
    "beforeSubmitPrompt": "prompt",
    "preToolUse": "before_tool",
    "postToolUse": "after_tool",
    "postToolUseFailure": "after_tool",
    "stop": "turn_end",
    "preCompact": "before_compact",
    "sessionEnd": "session_end",
}
TAKES_CONTEXT = {"session_start", "after_tool"}


def _kind(payload: Json) -> EventKind | None:
    """Hooks that it loaded from Claude's files may keep Claude's event names."""
    name = payload.get("hook_event_name", "").replace("UserPromptSubmit", "beforeSubmitPrompt")
    return EVENTS.get(name[:1].lower() + name[1:])


def read(payload: Json) -> Event | None:
    roots = payload.get("workspace_roots") or [os.environ.get("CURSOR_PROJECT_DIR")]
    known = {
        "session_id": payload.get("conversation_id") or payload.get("session_id"),
        "cwd": payload.get("cwd") or roots[0],
    }
    output = payload.get("error_message", payload.get("tool_output"))
    return read_event("cursor", _kind(payload), payload | known, output, "error_message" in payload)


def write(payload: Json, answer: Answer) -> Json:
    kind, reason = _kind(payload), "\n".join(answer.reasons)
    if answer.decision and kind == "before_tool":
        return {"permission": "deny", "user_message": reason, "agent_message": reason}
    if answer.decision and kind == "prompt":
        return {"continue": False, "user_message": reason}
    if answer.context and kind in TAKES_CONTEXT:
        return {"additional_context": "\n".join(answer.context)}
    return {}
