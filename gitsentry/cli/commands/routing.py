"""What a request is handed."""

import os
from typing import Any

import click

from gitsentry.base import clock
from gitsentry.base.text import one_line, plural
from gitsentry.cli.options import global_option, json_option, open_project
from gitsentry.cli.output import print_json, say
from gitsentry.cli.progress import show_progress
from gitsentry.ops.routing import briefing, route


@click.command()
@click.argument("text", nargs=-1, required=True)
@click.option("--max-tokens", type=click.IntRange(1), help="By default `routing.max_tokens`.")
@click.option("-f", "--file", "files", multiple=True, help="A file that the work touches.")
@click.option("-t", "--tag", "tags", multiple=True, help="A topic of the work.")
@click.option("--phase", default="", help="The phase of the work; by default `memory.phase`.")
@global_option
@json_option
def route_command(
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


@click.command()
@global_option
@json_option
def briefing_command(user_wide: bool, as_json: bool) -> None:
    """Show the last route, and the tokens that it saved."""
    last = briefing(open_project(user_wide))
    if as_json:
        print_json(last)
        return
    if last.time:
        say((f"Routed {clock.ago(last.time)}", "bold"), last.request and f": {last.request}")
        for item in last.items:
            name = f"{item.type} {item.name}" if item.path else f"{item.name} {item.id}"
            say("  ", (name, "yellow"), f" {one_line(item.text, 80)}")
        saving = (
            f", against {last.library_tokens:,} for a list of every skill, rule and subagent: "
            f"{last.tokens_saved:,} saved"
        )
        say(f"About {last.tokens:,} tokens{saving if last.tokens_saved else ''}.")
    say(
        f"{plural(last.routes, 'route')} so far, {last.silent_routes:,} of them silent, "
        f"{plural(last.total_tokens, 'token')} in all."
    )
