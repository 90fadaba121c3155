"""Codex's payloads and answers. It drops a whole answer that has a field it does not expect."""

import os
from contextlib import suppress

from gitsentry.base.events import Answer, Event
from gitsentry.base.tools import Json
from gitsentry.hosts import claude
from gitsentry.hosts.foreign import read_event

CAN_ASK = False
_TAIL = 1 << 20
_UNUSED = ("PostToolBatch", "SubagentStop", "PostToolUseFailure")
EVENTS = {name: kind for name, kind in claude.EVENTS.items() if name not in _UNUSED}
TAKES_CONTEXT = claude.TAKES_CONTEXT


def read(payload: Json) -> Event | None:
    kind = EVENTS.get(payload.get("hook_event_name", ""))
    failed = kind == "after_tool" and _failed(payload)
    return read_event("codex", kind, payload, payload.get("tool_response"), failed)


def _failed(payload: Json) -> bool:
    """The payload has no exit status, but the end of the transcript has."""
    call = f'"id":"{payload.get("tool_use_id")}"'.encode()
    with suppress(OSError), open(payload.get("transcript_path") or "", "rb") as file:
        file.seek(max(0, os.fstat(file.fileno()).st_size - _TAIL))
        return any(call in line and b'"status":"failed"' in line for line in file)
    return False


def write(payload: Json, answer: Answer) -> Json:
    reply = claude.write(payload, answer)
    if payload.get("hook_event_name") == "PreToolUse":
        reply.pop("continue", None)
        reply.pop("stopReason", None)
    if (output := reply.get("hookSpecificOutput", {}).pop("updatedToolOutput", None)) is not None:
        reply |= {"decision": "block", "reason": str(output)}  # the model sees this instead
    return reply
