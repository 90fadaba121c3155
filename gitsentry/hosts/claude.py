"""Claude Code's payloads and answers."""

import os

from gitsentry.base.events import Answer, Event, EventKind, Tool
from gitsentry.base.paths import native
from gitsentry.base.tools import Json, translate

CAN_ASK = True
CONTEXT_LIMIT = 10_000  # past this the client shows the model only a preview

EVENTS: dict[str, EventKind] = {
    "SessionStart": "session_start",
    "UserPromptSubmit": "prompt",
    "PreToolUse": "before_tool",
    "PostToolUse": "after_tool",
    "PostToolUseFailure": "after_tool",
    "PostToolBatch": "after_batch",
    "Stop": "turn_end",
    "SubagentStop": "subagent_end",
    "PreCompact": "before_compact",
    "SessionEnd": "session_end",
}
# Context on the other events is dropped, or forces one more model call.
TAKES_CONTEXT = {"session_start", "prompt", "before_tool", "after_tool", "after_batch"}
# PostToolBatch has no flag for a call that failed or was refused, only its text.
_FAILURES = (
    *("<tool_use_error>", "Exit code ", "PreToolUse:", "gitsentry", "Permission to use"),
    *("Claude requested permissions", "The user doesn't want to proceed"),
)


def read(payload: Json) -> Event | None:
    name = payload.get("hook_event_name")
    if name not in EVENTS:
        return None
    text = payload.get("prompt") or payload.get("last_assistant_message") or ""
    notifies = name == "UserPromptSubmit" and text.startswith("<task-notification>")
    cwd = native(payload.get("cwd") or os.getcwd())
    return Event(
        "notification" if notifies else EVENTS[name],
        "claude",
        payload.get("session_id") or "",
        cwd,
        project_dir=native(os.environ.get("CLAUDE_PROJECT_DIR", "")),
        agent=payload.get("agent_id") or "",
        agent_type=payload.get("agent_type") or "",
        transcript=payload.get("transcript_path") or "",
        agent_transcript=payload.get("agent_transcript_path") or "",
        model=payload.get("model") or "",
        window=(payload.get("context_window") or {}).get("context_window_size"),
        source=payload.get("source") or payload.get("trigger") or payload.get("reason") or "",
        text=text,
        tool=_tool(payload, cwd) if "tool_name" in payload else None,
        batch=tuple(_tool(call, cwd) for call in payload.get("tool_calls") or ()),
        prompt_id=str(payload.get("prompt_id") or ""),
        jobs=len(jobs) if isinstance(jobs := payload.get("background_tasks"), list) else None,
    )


def _tool(call: Json, cwd: str) -> Tool:
    output = call.get("error", call.get("tool_response"))
    failed = "error" in call or (isinstance(output, str) and output.startswith(_FAILURES))
    return translate(call["tool_name"], call.get("tool_input"), cwd)._replace(
        id=call.get("tool_use_id") or "",
        output=output,
        failed=failed,
        duration_ms=call.get("duration_ms"),
    )


def write(payload: Json, answer: Answer) -> Json:
    """Never `allow`: that would skip the user's own approval."""
    name = str(payload.get("hook_event_name"))
    kind, reason = EVENTS.get(name), "\n".join(answer.reasons)
    reply: Json = {}
    specific: Json = {}
    if answer.decision and kind == "before_tool":
        specific |= {"permissionDecision": answer.decision, "permissionDecisionReason": reason}
    elif answer.decision == "deny" and kind == "prompt":
        reply |= {"decision": "block", "reason": reason}
    if answer.stop_reason:
        reply |= {"continue": False, "stopReason": answer.stop_reason}
    if answer.context and kind in TAKES_CONTEXT:
        specific["additionalContext"] = "\n".join(answer.context)[:CONTEXT_LIMIT]
    if answer.output is not None and name == "PostToolUse":
        specific["updatedToolOutput"] = answer.output
    if answer.notices:
        reply["systemMessage"] = "\n".join(answer.notices)
    if specific:
        reply["hookSpecificOutput"] = {"hookEventName": name, **specific}
    return reply
