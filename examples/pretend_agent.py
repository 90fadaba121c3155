"""Stands in for a coding agent in docs/tutorial.md: `pretend_agent.py PROMPT COMMAND [REPLY]`.

It runs one shell command, and calls the hooks around it as Claude Code would.
"""

import json
import os
import subprocess
import sys
import uuid


def hook(event, **fields):
    payload = {"hook_event_name": event, "session_id": "tutorial", "cwd": os.getcwd(), **fields}
    command = ["git", "sentry", "hook", "claude"]
    done = subprocess.run(command, input=json.dumps(payload), stdout=subprocess.PIPE, text=True)
    answer = json.loads(done.stdout or "{}").get("hookSpecificOutput", {})
    for name in ("permissionDecisionReason", "additionalContext"):
        if name in answer:
            print("The agent is told:", answer[name])
    return answer


def main(prompt, command, reply="Done."):
    hook("UserPromptSubmit", prompt=prompt)
    call = {
        "tool_name": "Bash",
        "tool_input": {"command": command},
        "tool_use_id": uuid.uuid4().hex,
    }
    if "permissionDecision" not in hook("PreToolUse", **call):
        output = subprocess.getoutput(command)
        answer = hook("PostToolUse", **call, tool_response={"stdout": output})
        if seen := answer.get("updatedToolOutput", {}).get("stdout", output):
            print("The agent sees:", seen)
    hook("Stop", last_assistant_message=reply)


if __name__ == "__main__":
    main(*sys.argv[1:])
