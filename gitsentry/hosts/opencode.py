"""What our OpenCode plugin, `hooks/opencode.js`, sends and expects."""

from gitsentry.base.events import Answer, Event
from gitsentry.base.tools import Json
from gitsentry.hosts.foreign import read_event

CAN_ASK = False
TAKES_CONTEXT = {"session_start", "prompt", "after_tool"}
_KINDS = (*TAKES_CONTEXT, "before_tool", "turn_end", "before_compact", "session_end")


def read(payload: Json) -> Event | None:
    if payload.get("hook_event_name") == "tool_error":  # nothing can be added to its result
        event = read_event("opencode", "after_batch", payload, payload.get("output"), True)
        return event._replace(tool=None, batch=(event.tool,)) if event and event.tool else None
    kind = payload["hook_event_name"] if payload.get("hook_event_name") in _KINDS else None
    return read_event("opencode", kind, payload, payload.get("output"), bool(payload.get("failed")))


def write(payload: Json, answer: Answer) -> Json:
    reply = {
        "deny": "\n".join(answer.reasons),
        "stop": bool(answer.stop_reason),
        "context": "\n".join(answer.context) * (payload.get("hook_event_name") in TAKES_CONTEXT),
        "notice": "\n".join(answer.notices),
        "output": answer.output,
    }
    return {key: value for key, value in reply.items() if value}
