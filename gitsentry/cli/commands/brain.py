import sys

import click

from gitsentry.brain.publish import publish
from gitsentry.cli.options import json_option
from gitsentry.cli.output import print_json, say
from gitsentry.project import Project
from gitsentry.text import plural


@click.group()
def command() -> None:
    """Work with the brain branch."""


@command.command("publish")
@click.option("-y", "--yes", is_flag=True, help="Do not ask for confirmation.")
@json_option
def publish_command(yes: bool, as_json: bool) -> None:
    """Copy the brain into this repository as the plaintext branch sentry/brain."""
    project = Project.open()
    warning = "sentry/brain is plaintext: once it is pushed, anyone with access reads every record."
    say((warning, "yellow"), err=True)
    if not yes and sys.stdin.isatty():
        click.confirm("Publish?", abort=True, err=True)
    done = publish(project.ledger, project.repo)
    if as_json:
        print_json(done)
    else:
        say(f"Published {plural(done.records, 'record')} as {done.branch}. Nothing was pushed.")
