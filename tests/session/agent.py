"""A Claude Code session played through the hook pipeline, in this process."""

import json
from pathlib import Path

from gitsentry.base import clock
from gitsentry.hosts import claude
from gitsentry.hosts.pipeline import answer_agent


class Agent:
    def __init__(self, repo, session="s1", window=200_000):
        self.repo, self.session, self.window = repo, session, window
        self.transcript = Path.home() / f"{session}.jsonl"
        self.count = 0

    def send(self, name, **fields):
        payload = {
            "hook_event_name": name,
            "session_id": self.session,
            "cwd": str(self.repo.path),
            "transcript_path": str(self.transcript),
            "context_window": {"context_window_size": self.window},
        }
        self.answer = answer_agent(claude.read(payload | fields))
        assert not any("hook (" in notice for notice in self.answer.notices), self.answer.notices
        return "\n".join(self.answer.context)

    def start(self, prompt="", source="startup"):
        told = self.send("SessionStart", source=source)
        if prompt:
            self.send("UserPromptSubmit", prompt=prompt)
        return told

    def call(self, name, given, output="", failed=False, **fields):
        self.count += 1
        fields |= {"error": output} if failed else {"tool_response": output}
        event = "PostToolUseFailure" if failed else "PostToolUse"
        id = f"{self.session}-{self.count}"
        return self.send(event, tool_name=name, tool_input=given, tool_use_id=id, **fields)

    def bash(self, command, output="", failed=False, **fields):
        output = f"Exit code 1\n{output}" if failed else {"stdout": output, "stderr": ""}
        return self.call("Bash", {"command": command}, output, failed, **fields)

    def write(self, name, text="x\n"):
        self.repo.write({name: text})
        return self.call("Write", {"file_path": str(self.repo / name), "content": text})

    def read(self, name, **given):
        return self.call("Read", {"file_path": str(self.repo / name), **given})

    def holds(self, tokens):
        """The model answers with this many tokens in its context."""
        self.count += 1
        usage = {"input_tokens": 10, "cache_read_input_tokens": tokens - 10, "output_tokens": 5}
        message = {"id": f"m-{self.session}-{self.count}", "model": "claude-sonnet-4-5"}
        line = {"type": "assistant", "timestamp": clock.iso(), "sessionId": self.session}
        with self.transcript.open("a") as file:
            print(json.dumps(line | {"message": message | {"usage": usage}}), file=file)
        return self.bash(f"echo {self.count}")

    def end(self, said=""):
        self.send("Stop", last_assistant_message=said)
        self.send("SessionEnd", reason="other")
