"""`git sentry uninstall`."""

import click

from gitsentry.cli.options import json_option
from gitsentry.cli.output import print_json, say
from gitsentry.hosts.setup.install import uninstall
from gitsentry.project import Project


@click.command("uninstall")
@click.option("--global", "user_wide", is_flag=True, help="Reverse `init --global`.")
@json_option
def command(user_wide: bool, as_json: bool) -> int:
    """Remove what `init` installed. Save points and memory stay."""
    removal = uninstall(
        Project.user_wide(lenient=True) if user_wide else Project.open(lenient=True)
    )
    if as_json:
        print_json(removal)
        return int(bool(removal.problems))
    if removal.git_hooks:
        say("Removed the git hooks.")
    for name in removal.changed:
        say(f"Removed gitsentry from {name}")
    if removal.git_hooks or removal.changed:
        say(f"The data stays in {removal.data}")
    elif not removal.problems:
        say("Nothing was installed.")
    for problem in removal.problems:
        say((problem, "yellow"), err=True)
    return int(bool(removal.problems))
