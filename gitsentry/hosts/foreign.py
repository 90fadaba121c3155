"""What the hosts that borrowed Claude Code's field names have in common."""

import os
import sys

from gitsentry.base.events import Event, EventKind
from gitsentry.base.paths import native
from gitsentry.base.tools import Json, shell_folder, translate


def read_event(
    host: str, kind: EventKind | None, payload: Json, output: object = None, failed: bool = False
) -> Event | None:
    if kind is None:
        return None
    home = native(payload.get("cwd") or os.getcwd())
    cwd, tool = shell_folder(payload.get("tool_input"), home), None
    if name := payload.get("tool_name"):
        powershell = sys.platform == "win32" and host != "opencode"
        tool = translate(name, payload.get("tool_input"), cwd, powershell=powershell)
        tool = tool._replace(id=payload.get("tool_use_id") or "", output=output, failed=failed)
    said = payload.get("last_assistant_message") or payload.get("prompt_response")
    files = (each.get("file_path") for each in payload.get("attachments") or ())
    return Event(
        kind,
        host,
        payload.get("session_id") or "",
        cwd,
        project_dir=home,
        agent=payload.get("agent_id") or "",
        agent_type=payload.get("agent_type") or "",
        transcript=payload.get("transcript_path") or "",
        model=payload.get("model") or "",
        source=payload.get("source") or payload.get("trigger") or payload.get("reason") or "",
        text=(payload.get("prompt") if kind == "prompt" else said) or "",
        attached=tuple(os.path.join(home, file) for file in files if file),
        tool=tool,
    )
