"""`git sentry doctor`."""

import click

from gitsentry.cli.options import json_option
from gitsentry.cli.output import Colour, print_json, say
from gitsentry.hosts.setup.doctor import diagnose
from gitsentry.project import Project

_COLOURS: dict[str, Colour] = {"ok": "green", "warn": "yellow", "fail": "red"}


@click.command("doctor")
@click.option("--fix", is_flag=True, help="Repair what can be repaired, then check again.")
@click.option("--global", "user_wide", is_flag=True, help="Check what `init --global` installed.")
@json_option
def command(fix: bool, user_wide: bool, as_json: bool) -> int:
    """Prove that each hook fires, and check every feature. Exits 1 if a check fails."""
    project = Project.user_wide(lenient=True) if user_wide else Project.open(lenient=True)
    diagnosis = diagnose(project, fix=fix)
    if as_json:
        print_json(diagnosis)
        return int(not diagnosis.ok)
    for check in diagnosis.checks:
        fixed = " (fixed)" if check.name in diagnosis.fixed else ""
        say((f"{check.status:<5}", _COLOURS[check.status]), f"{check.name}: {check.detail}{fixed}")
        if check.remedy and check.status != "ok":
            say(f"     {check.remedy}")
    if not diagnosis.checks:
        say("Nothing is installed.")
    return int(not diagnosis.ok)
