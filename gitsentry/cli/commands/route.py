import os
import sys

import click

from gitsentry.cli.options import global_option, json_option, open_project
from gitsentry.cli.output import print_json, say
from gitsentry.memory.remember import inside
from gitsentry.memory.settings import MAX_TOKENS
from gitsentry.routing.route import route


@click.command()
@click.argument("text", nargs=-1, required=True)
@click.option("--max-tokens", type=click.IntRange(1), help="By default `routing.max_tokens`.")
@click.option("-f", "--file", "files", multiple=True, help="A file that the work touches.")
@click.option("-t", "--tag", "tags", multiple=True, help="A topic of the work.")
@click.option("--phase", default="", help="The phase of the work; by default `memory.phase`.")
@global_option
@json_option
def command(
    text: tuple[str, ...],
    max_tokens: int | None,
    files: tuple[str, ...],
    tags: tuple[str, ...],
    phase: str,
    user_wide: bool,
    as_json: bool,
) -> None:
    """Print the facts, memories, rules, skills and subagents that a request needs.

    It prints nothing when nothing is relevant.
    """
    project = open_project(user_wide)
    found = route(
        project,
        " ".join(text),
        max_tokens or project.settings.get(MAX_TOKENS),
        paths=[inside(project, file if user_wide else os.path.abspath(file)) for file in files],
        tags=tags,
        phase=phase,
        download=True,
        progress=_show if sys.stderr.isatty() else None,
    )
    if as_json:
        print_json(found)
        return
    if found.text:
        say(found.text)
    for note in found.notes:
        say((note, "dim"), err=True)
    if found.left_out:
        say((f"{found.left_out} more did not fit; see --max-tokens.", "dim"), err=True)


def _show(done: int, total: int) -> None:
    count = f"Embedding skills: {done:,} of {total:,}" if done < total else ""
    click.echo(f"\r\x1b[K{count}", nl=False, err=True)
