"""`team …`. Each command imports the optional psycopg itself, so that help works without it."""

import sys
from typing import TYPE_CHECKING

import click

from gitsentry.base.errors import Refused
from gitsentry.base.text import plural
from gitsentry.cli.options import json_option, open_project
from gitsentry.cli.output import answer, print_json, say
from gitsentry.cli.progress import show_progress
from gitsentry.memory.team.settings import publishes

if TYPE_CHECKING:
    from gitsentry.memory.team.membership import TeamStatus


@click.group()
def command() -> None:
    """Share knowledge between repositories through PostgreSQL with pgvector.

    `recall --team` searches every repository that publishes.
    """


@command.command()
@click.argument("url")
@json_option
def connect(url: str, as_json: bool) -> None:
    """Use the server at URL (postgresql://USER@HOST/DATABASE). Nothing is published yet."""
    from gitsentry.ops import team

    _show(team.connect(open_project(), url), as_json)


@command.command()
@click.option("--name", default="", help="This repository's name there; by default from `origin`.")
@click.option("--yes", is_flag=True, help="Accept that the server sees the text.")
@json_option
def publish(name: str, yes: bool, as_json: bool) -> None:
    """Send this repository's knowledge to the server, now and from now on.

    The server, and everyone who can read it, sees the text of the records.
    """
    from gitsentry.ops import team

    project = open_project()
    if not publishes(project):
        warning = (
            f"{team.server(project).label}, and everyone who can read it, will see the text of "
            "this repository's knowledge records, unencrypted"
        )
        if not yes and not sys.stdin.isatty():
            raise Refused(warning, "Pass --yes to publish.")
        say((f"{warning}.", "yellow"), err=True)
        if not yes and not click.confirm("Publish?", err=True):
            raise Refused("nothing was published")
    result = team.start_publishing(project, name, show_progress)
    if as_json:
        print_json(result)
        return
    say(f"The team index has {plural(result.records, 'record')} from this repository.")
    if result.note:
        say((f"Not embedded: {result.note}", "yellow"))


@command.command()
@json_option
def withdraw(as_json: bool) -> None:
    """Stop publishing, and delete this repository's records from the server.

    Another clone that still publishes will send its records again.
    """
    from gitsentry.ops import team

    name = team.withdraw(open_project())
    answer(as_json, {"withdrawn": name}, f"{name} is no longer in the team index.")


@command.command()
@json_option
def status(as_json: bool) -> None:
    """Show the server and the repositories that publish to it."""
    from gitsentry.ops import team

    _show(team.status(open_project()), as_json)


def _show(found: "TeamStatus", as_json: bool) -> None:
    if as_json:
        print_json(found)
        return
    role = f"publishing as {found.name}" if found.publishing else "searching only"
    say((found.server, "bold"), f": {role}", (", behind" if found.behind else "", "yellow"))
    for member in found.repositories:
        say(f"  {member.name}  {plural(member.records, 'record')}, {member.embedded:,} embedded")
