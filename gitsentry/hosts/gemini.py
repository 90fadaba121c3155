"""Gemini CLI's payloads and answers."""

from gitsentry.base.events import Answer, Event, EventKind
from gitsentry.base.tools import Json
from gitsentry.hosts.foreign import read_event

CAN_ASK = False  # it accepts "ask", but a headless run then waits for ever
EVENTS: dict[str, EventKind] = {
    "SessionStart": "session_start",
    "BeforeAgent": "prompt",
    "BeforeTool": "before_tool",
    "AfterTool": "after_tool",
    "AfterAgent": "turn_end",
    "SessionEnd": "session_end",
}
TAKES_CONTEXT = {"session_start", "prompt", "after_tool"}


def read(payload: Json) -> Event | None:
    kind = EVENTS.get(payload.get("hook_event_name", ""))
    result = payload.get("tool_response") or {}
    output = result.get("llmContent")
    failed = bool(result.get("error")) or "\nExit Code: " in str(output)
    if kind == "prompt" and payload.get("prompt", "").startswith("<hook_context>"):
        # A headless run puts the context from the session's start before the prompt.
        payload = payload | {"prompt": payload["prompt"].partition("</hook_context>")[2].lstrip()}
    return read_event("gemini", kind, payload, output, failed)


def write(payload: Json, answer: Answer) -> Json:
    name = payload.get("hook_event_name", "")
    kind = EVENTS.get(name)
    reply: Json = {}
    if answer.decision and kind in ("before_tool", "prompt"):
        reply |= {"decision": "deny", "reason": "\n".join(answer.reasons)}
    if answer.stop_reason:
        reply |= {"continue": False, "stopReason": answer.stop_reason}
    if answer.output is not None and kind == "after_tool":
        # A refusal here replaces the tool's result, context included.
        reply |= {"decision": "deny", "reason": "\n".join([str(answer.output), *answer.context])}
    elif answer.context and kind in TAKES_CONTEXT:
        context = "\n".join(answer.context)
        reply["hookSpecificOutput"] = {"hookEventName": name, "additionalContext": context}
    if answer.notices:
        reply["systemMessage"] = "\n".join(answer.notices)
    return reply
