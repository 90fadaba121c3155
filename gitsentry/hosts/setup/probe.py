"""Proving that a hook reaches gitsentry. A probe stops there, and runs nobody else's hook."""

import json
import os
import subprocess
import tempfile

from gitsentry.base import disk
from gitsentry.base.text import one_line
from gitsentry.git.process import Git, clean_environment
from gitsentry.hosts.agent_hook import PROBE_EVENT
from gitsentry.hosts.git_hook import PROBE_REPLY
from gitsentry.hosts.installed import active_folder, shim_name, slot
from gitsentry.project import Project


def probe_git_hooks(project: Project, names: list[str]) -> dict[str, str]:
    """For each hook, what went wrong; empty when git ran it and it reached gitsentry once."""
    repo, folder = project.repo, active_folder(project)
    configured = {key[5:-6] for key, _ in repo.config(r"^hook\..*\.event$")}
    theirs = [name for name in configured if not name.startswith("gitsentry-")]
    options = [word for name in theirs for word in ("-c", f"hook.{name}.enabled=false")]
    results, running = {}, {}
    with tempfile.TemporaryDirectory() as empty:
        for name in names:
            path, git = slot(folder, name), Git(repo.root, repo.env)
            if shim_name(path) != name or not os.access(path, os.X_OK):
                results[name] = f"{path} is not gitsentry's hook, or cannot be run"
                continue
            if path.endswith(".legacy"):
                if b"--config=/" in disk.read_bytes(os.path.join(folder, name)):
                    results[name] = ""  # the framework would find its config and run its hooks
                    continue
                # With no config in sight, the pre-commit framework runs only our shim.
                git = Git(empty, repo.env | {"GIT_WORK_TREE": empty})
            probing = git.using(GITSENTRY_PROBE="1")
            running[name] = probing.start(*options, "hook", "run", name)
        for name, started in running.items():
            said = b"".join(started.process.communicate()).decode(errors="replace")
            results[name] = (
                "" if said.count(PROBE_REPLY) == 1 else one_line(said, 200) or "no reply"
            )
    return {name: results[name] for name in names}


def probe_agent_hook(command: str, cwd: str) -> str:
    """What went wrong when `command`, which must be our own text, was run as a host runs it."""
    import shutil

    shell = ["sh", "-c"] if shutil.which("sh") else ["powershell", "-NoProfile", "-Command"]
    done = subprocess.run(
        [*shell, command],
        cwd=cwd or None,
        env=clean_environment(),
        input=json.dumps({"hook_event_name": PROBE_EVENT}).encode(),
        capture_output=True,
    )
    if PROBE_EVENT.encode() in done.stdout:
        return ""
    return one_line((done.stderr or done.stdout).decode(errors="replace"), 200) or "no reply"
