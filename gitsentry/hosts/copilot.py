"""The payloads and answers of Copilot CLI and VS Code, which read the same hook files."""

from gitsentry.base.events import Answer, Event
from gitsentry.base.tools import Json
from gitsentry.hosts import claude
from gitsentry.hosts.foreign import read_event

CAN_ASK = True
_UNUSED = ("PostToolBatch", "SubagentStop")
EVENTS = {name: kind for name, kind in claude.EVENTS.items() if name not in _UNUSED}
TAKES_CONTEXT = claude.TAKES_CONTEXT


def read(payload: Json) -> Event | None:
    kind = EVENTS.get(payload.get("hook_event_name", ""))
    result = (payload.get("tool_result") or {}).get("text_result_for_llm")
    output = payload.get("error", payload.get("tool_response", result))
    if payload.get("source") == "new":
        payload = payload | {"source": "startup"}
    return read_event("copilot", kind, payload, output, "error" in payload)


def write(payload: Json, answer: Answer) -> Json:
    """VS Code reads Claude's shape. Copilot CLI wants the same fields at the top."""
    reply = claude.write(payload, answer)
    specific = reply.get("hookSpecificOutput", {})
    if (output := specific.pop("updatedToolOutput", None)) is not None:
        reply["modifiedResult"] = {"resultType": "success", "textResultForLlm": str(output)}
    return reply | {key: value for key, value in specific.items() if key != "hookEventName"}
