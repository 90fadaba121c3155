"""`git sentry init`."""

import json
import os
import shlex

import click

from gitsentry import disk
from gitsentry.background import LAUNCHER
from gitsentry.cli.output import json_option, open_project, print_json, say
from gitsentry.hosts.claude import EVENTS


@click.command("init")
@click.option("--agent", "agents", multiple=True)
@click.option("--level", type=click.IntRange(1, 5))
@click.option("--shared", is_flag=True)
@json_option
def command(agents: tuple[str, ...], level: int | None, shared: bool, as_json: bool) -> None:
    """Install the hooks in this repository."""
    project = open_project()
    repo, launcher = project.repo, shlex.join(LAUNCHER)
    project.store.ensure()
    if level:
        repo.run("config", "sentry.level", str(level))
    folder = os.path.join(repo.common_dir, "hooks")
    os.makedirs(folder, exist_ok=True)
    for name in (
        "pre-commit",
        "pre-merge-commit",
        "pre-applypatch",
        "commit-msg",
        "pre-push",
        "pre-rebase",
    ):
        if not os.path.exists(path := os.path.join(folder, name)):
            shim = f'#!/bin/sh\nexec {launcher} git-hook {name} "$@"\n'
            disk.write_atomic(path, shim.encode(), mode=0o755)
    if "claude" in agents:
        name = ".claude/settings.json" if shared else ".claude/settings.local.json"
        os.makedirs(os.path.join(repo.root, ".claude"), exist_ok=True)
        settings = json.loads(disk.read_bytes(path := os.path.join(repo.root, name)) or b"{}")
        group = {
            "hooks": [{"type": "command", "command": f"{launcher} hook claude", "timeout": 300}]
        }
        for event in EVENTS:
            if group not in (groups := settings.setdefault("hooks", {}).setdefault(event, [])):
                groups.append(group)
        disk.write_atomic(path, json.dumps(settings, indent=2).encode())
        if not shared:
            with open(os.path.join(repo.common_dir, "info", "exclude"), "a") as exclude:
                exclude.write(f"/{name}\n")
    print_json({"level": project.level}) if as_json else say("gitsentry is set up.")
