"""Codex's payloads and answers. It drops a whole answer that has a field it does not expect."""

from gitsentry.events import Answer, Event, EventKind
from gitsentry.hosts import claude
from gitsentry.hosts.foreign import read_event
from gitsentry.hosts.tools import Json

CAN_ASK = False
EVENTS: dict[str, EventKind] = {
    "SessionStart": "session_start",
    "UserPromptSubmit": "prompt",
    "PreToolUse": "before_tool",
    "PostToolUse": "after_tool",
    "Stop": "turn_end",
    "PreCompact": "before_compact",
    "SessionEnd": "session_end",
}
TAKES_CONTEXT = {"session_start", "prompt", "before_tool", "after_tool"}


def read(payload: Json) -> Event | None:
    kind = EVENTS.get(payload.get("hook_event_name", ""))
    return read_event("codex", kind, payload, payload.get("tool_response"))


def write(payload: Json, answer: Answer) -> Json:
    reply = claude.write(payload, answer)
    if payload.get("hook_event_name") == "PreToolUse":
        reply.pop("continue", None)
        reply.pop("stopReason", None)
    if (output := reply.get("hookSpecificOutput", {}).pop("updatedToolOutput", None)) is not None:
        reply |= {"decision": "block", "reason": str(output)}  # the model sees this instead
    return reply
