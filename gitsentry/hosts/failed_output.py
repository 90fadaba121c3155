"""Redacting the output of a command that failed, which no hook of Claude Code can replace."""

import os
import shlex
import sys

from gitsentry.base import disk
from gitsentry.base.shipped import shipped
from gitsentry.detect.redaction import redact
from gitsentry.detect.settings import REDACT_OUTPUT
from gitsentry.project import Project

_BLOCK = 16 << 20


def watch_shells(project: Project) -> None:
    """At a session's start, the client names a script that it runs before each shell command."""
    if not (file := os.environ.get("CLAUDE_ENV_FILE")):
        return
    redactor = (sys.executable, "-EP", "-m", "gitsentry", "failed-output", project.repo.root)
    script = shlex.quote(shipped("hooks", "failed-output.sh"))
    lines = (
        f"\n_gitsentry_redact() {{ {shlex.join(redactor)}; }}\n[ ! -r {script} ] || . {script}\n"
    )
    if os.fsencode(lines) not in disk.read_bytes(file):
        with open(file, "ab") as out:
            out.write(os.fsencode(lines))


def run(root: str) -> int:
    """Redact the file that is our stdout, if it is one of the client's."""
    path = _path_of_stdout()
    project = Project.open(root, lenient=True)
    if not path.endswith(".output") or not project.settings.get(REDACT_OUTPUT):
        return 0
    rules = project.secret_rules(look_again=True)
    with open(path, "r+b") as file:
        # The client shows its beginning and its end. All else is redacted when it is read.
        size = os.fstat(file.fileno()).st_size
        for start in dict.fromkeys((max(0, size - _BLOCK), 0)):
            file.seek(start)
            text = file.read(_BLOCK).decode("utf-8", "surrogateescape")
            if (redacted := redact(text, "", rules)) != text:
                rest = file.read()
                file.seek(start)
                file.write(redacted.encode("utf-8", "surrogateescape") + rest)
                file.truncate()
    return 0


def _path_of_stdout() -> str:
    if sys.platform == "darwin":
        import fcntl

        return os.fsdecode(fcntl.fcntl(1, fcntl.F_GETPATH, bytes(1024)).rstrip(b"\0"))
    return os.path.realpath("/proc/self/fd/1")
