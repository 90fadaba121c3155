import os

import click

from gitsentry.cli.options import json_option
from gitsentry.cli.output import answer
from gitsentry.ops.code import peek
from gitsentry.project import Project


@click.command()
@click.argument("path")
@click.option("--start", type=click.IntRange(0), default=0, help="The first line to show.")
@click.option("--end", type=click.IntRange(0), default=0, help="The last line to show.")
@click.option("--pattern", default="", help="Show the lines that match this regular expression.")
@json_option
def command(path: str, start: int, end: int, pattern: str, as_json: bool) -> None:
    """Show a large file's outline, a range of its lines, or its matches."""
    text = peek(Project.open(), os.path.abspath(path), start=start, end=end, pattern=pattern)
    answer(as_json, {"text": text}, text)
