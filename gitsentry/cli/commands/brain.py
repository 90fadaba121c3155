import sys

import click

from gitsentry.base.text import plural
from gitsentry.brain.publish import publish
from gitsentry.cli.options import json_option
from gitsentry.cli.output import answer, say
from gitsentry.config.general import SHARE_SESSIONS
from gitsentry.project import Project


@click.group()
def command() -> None:
    """Work with the brain branch."""


@command.command("publish")
@click.option("-y", "--yes", is_flag=True, help="Do not ask for confirmation.")
@json_option
def publish_command(yes: bool, as_json: bool) -> None:
    """Copy the brain into this repository as the plaintext branch sentry/brain."""
    project = Project.open()
    opted_in = project.settings.get(SHARE_SESSIONS)
    warning = "sentry/brain is plaintext: once it is pushed, anyone with access reads " + (
        "it, your prompts and commands too." if opted_in else "what the team may read."
    )
    say((warning, "yellow"), err=True)
    if not yes and sys.stdin.isatty():
        click.confirm("Publish?", abort=True, err=True)
    done = publish(project.ledger, project.repo, opted_in=opted_in)
    answer(
        as_json,
        done,
        f"Published {plural(done.records, 'record')} as {done.branch}. Nothing was pushed.",
    )
