import os
from typing import Any

import click

from gitsentry.cli.options import global_option, json_option, open_project
from gitsentry.cli.output import print_json, say
from gitsentry.cli.progress import show_progress
from gitsentry.ops.routing import route


@click.command()
@click.argument("text", nargs=-1, required=True)
@click.option("--max-tokens", type=click.IntRange(1), help="By default `routing.max_tokens`.")
@click.option("-f", "--file", "files", multiple=True, help="A file that the work touches.")
@click.option("-t", "--tag", "tags", multiple=True, help="A topic of the work.")
@click.option("--phase", default="", help="The phase of the work; by default `memory.phase`.")
@global_option
@json_option
def command(
    text: tuple[str, ...], files: tuple[str, ...], user_wide: bool, as_json: bool, **options: Any
) -> None:
    """Print the facts, memories, rules, skills and subagents that a request needs.

    It prints nothing when nothing is relevant.
    """
    project, request = open_project(user_wide), " ".join(text)
    paths = files if user_wide else map(os.path.abspath, files)
    found = route(project, request, paths=paths, download=True, progress=show_progress, **options)
    if as_json:
        print_json(found)
        return
    if found.text:
        say(found.text)
    for note in found.notes:
        say((note, "dim"), err=True)
    if found.left_out:
        say((f"{found.left_out} more did not fit; see --max-tokens.", "dim"), err=True)
