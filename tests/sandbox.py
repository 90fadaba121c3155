"""A scratch repository, driven the way a user, git or an agent host would."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from gitsentry.project import Project

ROOT = Path(__file__).parent.parent
TOOL_FOLDERS = [ROOT / ".tools/node_modules/.bin", ROOT / ".tools/conda/bin"]
TOOL_FOLDERS += [ROOT / ".tools/nats/usr/sbin", ROOT / ".tools/checks/bin"]


def tool(name):
    """A program that `.ci/run` installs. Its tests are skipped without it, except in CI."""
    folders = os.pathsep.join(map(str, TOOL_FOLDERS))
    # Agent clients come only from the project's own install, never from the user's PATH.
    own_only = name in ("claude", "codex", "gemini", "opencode", "copilot")
    found = shutil.which(name, path=folders) or (None if own_only else shutil.which(name))
    if not found:
        missing(name)
    return found


def missing(name):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not installed")


class Sandbox:
    def __init__(self, path):
        self.path = Path(path)

    @classmethod
    def create(cls, path, *options):
        Path(path).mkdir(parents=True, exist_ok=True)
        sandbox = cls(Path(path).resolve())
        sandbox.git("init", "-q", *options)
        return sandbox

    def __truediv__(self, name):
        return self.path / name

    def project(self):
        """Opened anew, so it sees the settings as they are now."""
        return Project.open(str(self.path))

    def run(self, *argv, code=0, input=None, env=None, cwd="."):
        """Asserts the exit status, unless `code` is None."""
        done = subprocess.run(
            [str(arg) for arg in argv],
            cwd=self.path / cwd,
            env=os.environ | (env or {}),
            input=input or "",
            capture_output=True,
            encoding="utf-8",
            errors="surrogateescape",
        )
        assert code is None or done.returncode == code, f"{argv}\n{done.stdout}\n{done.stderr}"
        return done

    def git(self, *args, **options):
        return self.run("git", *args, **options).stdout.removesuffix("\n")

    def sentry(self, *args, **options):
        return self.run("git", "sentry", *args, **options)

    def json(self, *args, **options):
        return json.loads(self.sentry(*args, "--json", **options).stdout)

    def write(self, files):
        for name, content in files.items():
            path = self.path / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content.encode() if isinstance(content, str) else content)

    def read(self, name):
        return (self.path / name).read_bytes().decode()

    def commit(self, files, message="Change"):
        self.write(files)
        self.git("add", "-A")
        self.git("commit", "-qm", message)
        return self.git("rev-parse", "HEAD")

    def hook(self, event, session="s1", env=None, **fields):
        """Send one Claude Code event. Returns the reply, with `hookSpecificOutput` merged in."""
        payload = {"hook_event_name": event, "session_id": session, "cwd": str(self.path), **fields}
        env = {"GITSENTRY_DEBUG": "1"} | (env or {})
        reply = self.sentry("hook", "claude", input=json.dumps(payload), env=env).stdout
        answer = json.loads(reply or "{}")
        return answer | answer.get("hookSpecificOutput", {})

    def before_bash(self, command, **fields):
        return self.hook("PreToolUse", tool_name="Bash", tool_input={"command": command}, **fields)

    def claude(self, turns, timeout=120, **script):
        """Run the real client against a scripted API. See drive_claude_code.py."""
        client = tool("claude")
        env = {k: v for k, v in os.environ.items() if k.startswith(("GITSENTRY_", "XDG_"))}
        env |= {"PATH": os.environ["PATH"], **script.pop("env", {})}
        file = Path.home() / "script.json"
        file.write_text(json.dumps({"turns": turns, "env": env, **script}))
        options = ("--home", Path.home(), "--timeout", timeout)
        return self.drive("claude_code", client, self.path, file, *options)

    def drive(self, driver, *args):
        argv = (sys.executable, ROOT / f"tests/drive_{driver}.py", *args)
        return json.loads(self.run(*argv, env={"PYTHONPATH": str(ROOT)}).stdout)


def bash(command, **turn):
    """A scripted turn with one Bash call."""
    return {"tools": [{"name": "Bash", "input": {"command": command}}], **turn}
