from functools import partial

import click

from gitsentry.base.text import plural
from gitsentry.cli.options import global_option, json_option, open_project
from gitsentry.cli.output import print_json, say
from gitsentry.cli.progress import show_progress
from gitsentry.memory.exchange import import_file, import_git_log


@click.command()
@click.argument("source", metavar="[FILE | RANGE]", required=False)
@click.option("--git-log", is_flag=True, help="Read this repository's commits, or those in RANGE.")
@click.option("-n", "--max-count", type=click.IntRange(1), help="Only the newest N commits.")
@click.option(
    "--format",
    type=click.Choice(["json", "markdown"], case_sensitive=False),
    help="By default it follows the file's name.",
)
@global_option
@json_option
def command(
    source: str | None,
    git_log: bool,
    max_count: int | None,
    format: str | None,
    user_wide: bool,
    as_json: bool,
) -> None:
    """Add records from JSON lines, an AgentSentry export, Markdown notes or git's history.

    A JSON line needs only "text". FILE may be a folder of notes, or `-` for standard input.
    One bad line stops the whole import, and importing again adds nothing twice.
    """
    project = open_project(user_wide)
    progress = partial(show_progress, doing="Importing")
    if git_log:
        result = import_git_log(project, source or "HEAD", limit=max_count, progress=progress)
    elif source and not max_count:
        result = import_file(project, source, format=format or "", progress=progress)
    else:
        raise click.UsageError("give a FILE, or --git-log (which alone takes --max-count).")
    if as_json:
        print_json(result)
        return
    say(f"Imported {plural(result.imported, 'record')}.")
    for count, why in (
        (result.skipped, "already here"),
        (result.erased, "erased here earlier"),
        (result.refused, "a file may not erase, or hide what it does not hold"),
    ):
        if count:
            say((f"  Left out {count:,}: {why}.", "dim"))
