"""A hooked agent, played in this process."""

import json
from itertools import count

from gitsentry.base import clock
from gitsentry.base.events import Answer
from gitsentry.hosts import claude
from gitsentry.hosts.steps.registry import agent_steps

MODEL = "claude-sonnet-4-5"  # $3 in, $15 out, $0.30 cache read, $3.75 cache write
_ids = count()


def response(id, model=MODEL, content=(), time=None, **usage):
    usage = {"input_tokens": 100, "output_tokens": 10} | usage
    message = {"id": id, "model": model, "content": list(content), "usage": usage}
    return {"type": "assistant", "timestamp": time or clock.iso(), "message": message}


class Agent:
    """Sends Claude Code's payloads to the breaker step alone."""

    def __init__(self, repo, session="s1", subagent="", host="claude"):
        self.repo, self.session, self.subagent, self.host = repo, session, subagent, host
        self.project = repo.project()
        self.transcript = repo.path.parent / "transcripts" / f"{session}.jsonl"
        below = self.transcript.with_suffix("") / "subagents" / f"agent-{subagent}.jsonl"
        self.file = below if subagent else self.transcript
        self.file.parent.mkdir(parents=True, exist_ok=True)

    def write(self, *lines):
        with self.file.open("a") as file:
            file.writelines(s if isinstance(s, str) else json.dumps(s) + "\n" for s in lines)

    def send(self, name, **fields):
        payload = {
            "hook_event_name": name,
            "session_id": self.session,
            "cwd": str(self.repo.path),
            "transcript_path": str(self.transcript),
            "agent_id": self.subagent,
            **fields,
        }
        event, answer = claude.read(payload)._replace(host=self.host), Answer()
        agent_steps(event.kind)["breaker"](self.project, event, answer)
        return answer

    def prompt(self, text="go"):
        return self.send("UserPromptSubmit", prompt=text)

    def asks(self, tool="Bash"):
        return self.send("PreToolUse", tool_name=tool, tool_input={"command": "ls"})

    def call(self, tool, given, error=None, batch=True):
        """Returns the answer to the call's own event."""
        call = {"tool_name": tool, "tool_input": given, "tool_use_id": f"t{next(_ids)}"}
        if error:
            answer = self.send("PostToolUseFailure", error=f"Exit code 1\n{error}", **call)
        else:
            answer = self.send("PostToolUse", tool_response={"stdout": "fine"}, **call)
        if batch:
            result = f"Exit code 1\n{error}" if error else "fine"
            self.send("PostToolBatch", tool_calls=[call | {"tool_response": result}])
        return answer

    def run(self, command, error=None, **options):
        return self.call("Bash", {"command": command}, error, **options)

    def spend(self, dollars, **options):
        """One turn that costs this much."""
        tokens = round(dollars / 15 * 1e6)
        self.write(response(f"m{next(_ids)}", input_tokens=0, output_tokens=tokens, **options))
        return self.run("true")
