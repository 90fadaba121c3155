import shlex
import sys

import click

from gitsentry.cli.options import json_option
from gitsentry.cli.output import print_json, say
from gitsentry.plugins import installed, starter
from gitsentry.plugins.deliver import deliver
from gitsentry.plugins.run import GROUPS
from gitsentry.project import Project


@click.group()
def command() -> None:
    """Make, check and switch on plugins."""


@command.command("list")
@json_option
def list_command(as_json: bool) -> None:
    """List the installed plugins."""
    found = installed.list_plugins(Project.anywhere())
    if as_json:
        print_json(found)
        return
    for plugin in found:
        state = "enabled " if plugin.enabled else "disabled"
        say(
            (f"{plugin.name:<20}", "cyan"),
            f" {plugin.kind:<12} {state} {plugin.package or 'not installed'}",
        )


@command.command()
@click.argument("name")
@click.option("--kind", type=click.Choice(list(GROUPS)), default="monitor", show_default=True)
@click.option("--dir", "folder", default="", help="Where to make it; by default gitsentry-NAME.")
@json_option
def new(name: str, kind: str, folder: str, as_json: bool) -> None:
    """Make a working plugin package, with a test."""
    root = starter.create(name, kind, folder).resolve()
    if as_json:
        print_json({"name": name, "kind": kind, "path": str(root)})
        return
    install = shlex.join(["pip", "--python", sys.executable, "install", "-e", str(root)])
    say(f"Made {root}. Next:\n  {install}")
    say(f"  git sentry plugin validate {name}\n  git sentry plugin enable {name}")


@command.command()
@click.argument("name")
@json_option
def validate(name: str, as_json: bool) -> int:
    """Load a plugin and call its hooks with samples. An integration really sends one."""
    trials = installed.validate(Project.anywhere(), name)
    ok = all(trial.ok for trial in trials)
    if as_json:
        print_json({"ok": ok, "hooks": trials})
    else:
        for trial in trials:
            say(
                ("ok", "green") if trial.ok else ("failed", "red"), f" {trial.kind}: {trial.detail}"
            )
    return int(not ok)


@command.command()
@click.argument("name")
@click.argument("options", nargs=-1, metavar="[KEY=VALUE...]")
def enable(name: str, options: tuple[str, ...]) -> None:
    """Let a plugin run in this repository, with these options."""
    if not all("=" in option for option in options):
        raise click.UsageError("write each option as KEY=VALUE.")
    kinds = installed.enable(Project.open(), name, dict(o.split("=", 1) for o in options))
    say(f"Enabled {name} ({', '.join(kinds)}).")


@command.command()
@click.argument("name")
def disable(name: str) -> None:
    """Stop a plugin from running in this repository."""
    installed.disable(Project.open(), name)
    say(f"Disabled {name}.")


@command.command("deliver")
def deliver_command() -> int:
    """Hand new records to the integrations now. Hooks start this in the background."""
    failed = deliver(Project.open())
    for name, cause in failed.items():
        say((f"{name}: ", "red"), cause, err=True)
    return 2 if failed else 0
