"""An agent whose hooks run in this process, and whose tool calls really happen."""

import itertools
import subprocess

from gitsentry.base.events import Answer, Event
from gitsentry.base.tools import translate
from gitsentry.hosts.steps.registry import agent_steps

_ids = itertools.count(1)
_STEPS = ("breaker", "guard", "savepoints", "changes")  # the others have no bearing on changes


class Agent:
    def __init__(self, box, session, host="claude"):
        self.box, self.session, self.host = box, session, host
        self.project = box.project()
        self.told = []

    def send(self, kind, **fields):
        event = Event(kind, self.host, self.session, str(self.box.path), model="m-1", **fields)
        for name, step in agent_steps(kind).items():
            if name in _STEPS and (name, kind) != ("guard", "after_tool"):
                step(self.project, event, answer := Answer())
                self.told += answer.context if name == "changes" else []

    def prompt(self, text="Go on"):
        self.send("prompt", text=text)

    def begin(self, name, **arguments):
        tool = translate(name, arguments, str(self.box.path))._replace(id=f"call{next(_ids)}")
        self.send("before_tool", tool=tool)
        return tool

    def end(self, tool, **result):
        self.send("after_tool", tool=tool._replace(**result))
        return tool.id

    def write(self, path, content):
        tool = self.begin("Write", file_path=path, content=content)
        self.box.write({path: content})
        return self.end(tool)

    def edit(self, path, old, new):
        tool = self.begin("Edit", file_path=path, old_string=old, new_string=new)
        assert self.box.read(path).count(old) == 1
        self.box.write({path: self.box.read(path).replace(old, new)})
        return self.end(tool)

    def bash(self, command, effect=None):
        """With `effect`, that is what the command does."""
        tool = self.begin("Bash", command=command)
        if effect:
            effect()
            return self.end(tool)
        done = subprocess.run(["sh", "-c", command], cwd=self.box.path, capture_output=True)
        output = (done.stdout + done.stderr).decode()
        return self.end(tool, output=output, failed=done.returncode != 0)
