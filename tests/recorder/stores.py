"""Sessions on disk, in the shapes that the four hosts write."""

import json
import re
import time
from itertools import count
from pathlib import Path

import apsw

from gitsentry.base import clock

_seconds = count(1_780_000_000)


def later():
    return clock.iso(next(_seconds))


def now():
    time.sleep(0.002)  # so that no two are the same
    return clock.iso()


def append(file, *lines):
    file.parent.mkdir(parents=True, exist_ok=True)
    with file.open("ab") as out:
        for line in lines:
            out.write(line if isinstance(line, bytes) else json.dumps(line).encode() + b"\n")


class Claude:
    host = "claude"

    def __init__(self, cwd, session="claude-1"):
        self.cwd, self.session = str(cwd), session
        folder = Path.home() / ".claude/projects" / re.sub("[^A-Za-z0-9]", "-", self.cwd)
        self.file = folder / f"{session}.jsonl"

    def line(self, type, message, **more):
        line = {"type": type, "timestamp": later(), "cwd": self.cwd, "message": message, **more}
        append(self.file, line)

    def ask(self, text, **more):
        self.line("user", {"role": "user", "content": text}, **more)

    def reply(self, text, command="", write="", output="", failed=False, **usage):
        """100 tokens sent, 30 read from the cache and 10 received."""
        id, blocks = f"msg_{next(_seconds)}", [{"type": "text", "text": text}]
        if command or write:
            given = {"command": command} if command else {"file_path": f"{self.cwd}/{write}"}
            name = "Bash" if command else "Write"
            blocks.append({"type": "tool_use", "id": f"t{id}", "name": name, "input": given})
        usage = {"input_tokens": 100, "cache_read_input_tokens": 30, "output_tokens": 10} | usage
        for block in blocks:
            message = {"id": id, "model": "claude-sonnet-4-5", "content": [block], "usage": usage}
            self.line("assistant", message)
        if command or write:
            result = {"tool_use_id": f"t{id}", "content": output, "is_error": failed}
            self.ask([{"type": "tool_result", **result}])


class Codex:
    host = "codex"

    def __init__(self, cwd, session="codex-1", *, old=False, **meta):
        self.session, self.old, self.spent = session, old, 0
        self.file = Path.home() / f".codex/sessions/2026/05/28/rollout-{session}.jsonl"
        self.line("session_meta", id=session, cwd=str(cwd), **meta)
        self.line("turn_context", model="gpt-5.5")

    def line(self, kind, **payload):
        append(self.file, {"timestamp": later(), "type": kind, "payload": payload})

    def ask(self, text):
        injected = [{"type": "input_text", "text": "<environment_context>"}]
        self.line("response_item", type="message", role="user", content=injected)
        if self.old:
            self.line("event_msg", type="user_message", message=text)
        else:
            item = {"type": "UserMessage", "content": [{"type": "text", "text": text}]}
            self.line("event_msg", type="item_completed", item=item)

    def reply(self, text, command="", write="", output="", failed=False):
        id, said = f"r{next(_seconds)}", [{"type": "output_text", "text": text}]
        self.line("response_item", type="message", role="assistant", content=said)
        if command:
            call = {"name": "shell", "arguments": json.dumps({"command": ["bash", "-lc", command]})}
            self.line("response_item", type="function_call", call_id=id, **call)
        if write:
            call = {"name": "apply_patch", "input": f"*** Add File: {write}\n+x"}
            self.line("response_item", type="custom_tool_call", call_id=id, **call)
        usage = {"input_tokens": 130, "cached_input_tokens": 30, "output_tokens": 10}
        if not self.old:
            self.line("token_usage_record", response_id=id, model="gpt-5.5", usage=usage)
        if command or write:
            printed = f"Process exited with code {int(failed)}\nOutput:\n{output}"
            self.line("response_item", type="function_call_output", call_id=id, output=printed)
        self.spent += 1
        total = {name: n * self.spent for name, n in usage.items()}
        info = {"total_token_usage": total, "last_token_usage": usage, "model_context_window": 1000}
        for _ in range(2):
            self.line("event_msg", type="token_count", info=info)


class Gemini:
    host = "gemini"

    def __init__(self, cwd, session="gemini-1"):
        self.session, folder = session, Path.home() / ".gemini/tmp" / Path(cwd).name
        self.file = folder / f"chats/session-{session}.jsonl"
        append(self.file, {"sessionId": session, "startTime": later(), "kind": "main"})
        (folder / ".project_root").write_text(str(cwd))
        self.ask("<session_context>\nThis is the Gemini CLI.\n</session_context>")

    def ask(self, text):
        message = {"id": later(), "timestamp": later(), "type": "user", "content": [{"text": text}]}
        append(self.file, message, {"$set": {"lastUpdated": later()}})

    def reply(self, text, command="", write="", output="", failed=False):
        tokens = {"input": 128, "cached": 30, "tool": 2, "output": 7, "thoughts": 3}
        message = {"id": later(), "timestamp": later(), "type": "gemini", "content": text}
        message |= {"model": "gemini-2.5-pro", "tokens": tokens}
        append(self.file, message)
        if command or write:
            name = "run_shell_command" if command else "write_file"
            call = {"id": later(), "name": name, "args": {"command": command, "file_path": write}}
            printed = f"Output: {output}" + ("\nExit Code: 1" if failed else "")
            result = [{"functionResponse": {"response": {"output": printed}}}]
            for more in ({"status": "scheduled"}, {"status": "success", "result": result}):
                append(self.file, message | {"toolCalls": [call | more]})


class OpenCode:
    host = "opencode"
    SCHEMA = """CREATE TABLE IF NOT EXISTS session (id, parent_id, directory, time_created);
    CREATE TABLE IF NOT EXISTS message (id, session_id, time_created, data);
    CREATE TABLE IF NOT EXISTS part (id, message_id, data);
    CREATE TABLE IF NOT EXISTS session_message (id, session_id, type, time_created, data);"""

    def __init__(self, cwd, session="opencode-1", parent=None, version=1):
        self.session, self.version = session, version
        self.file = Path.home() / ".local/share/opencode/opencode.db"
        self.file.parent.mkdir(parents=True, exist_ok=True)
        self.db = apsw.Connection(str(self.file))
        self.db.execute("PRAGMA synchronous = OFF;" + self.SCHEMA)
        self.insert("session", session, parent, str(cwd), next(_seconds) * 1000)

    def insert(self, table, *values):
        values = [json.dumps(value) if isinstance(value, dict) else value for value in values]
        self.db.execute(f"INSERT INTO {table} VALUES ({','.join('?' * len(values))})", values)

    def message(self, role, parts, **data):
        id, time = f"msg_{next(_seconds)}", round(clock.epoch(later()) * 1000)
        self.insert("message", id, self.session, time, {"role": role, **data})
        for part in parts:
            self.insert("part", next(_seconds), id, part)
        if self.version == 2:
            self.insert("session_message", id, self.session, role, time, data | {"content": parts})

    def ask(self, text):
        added = {"type": "text", "text": "<recalled-data>", "synthetic": True}
        self.message("user", [{"type": "text", "text": text}, added])

    def reply(self, text, command="", write="", output="", failed=False):
        parts = [{"type": "text", "text": text}]
        if command or write:
            state = {"status": "completed", "input": {"command": command, "filePath": write}}
            state |= {"output": output, "metadata": {"exit": int(failed)}}
            name = "bash" if command else "write"
            parts.append({"type": "tool", "tool": name, "callID": later(), "state": state})
        tokens = {"input": 100, "output": 7, "reasoning": 3, "cache": {"read": 30}, "total": 140}
        self.message("assistant", parts, modelID="claude-sonnet-4-5", tokens=tokens)


HOSTS = [Claude, Codex, Gemini, OpenCode]
