"""The commands that take save points."""

import time

import click

from gitsentry.base.errors import SentryError, describe
from gitsentry.cli.options import json_option
from gitsentry.cli.output import print_json, say
from gitsentry.cli.paths import open_covering
from gitsentry.ops.checkpoint import save
from gitsentry.savepoints.checkpoint import checkpoint
from gitsentry.savepoints.health import not_covered, why_skipped


@click.command()
@click.option("-m", "--message", default="", help="Name it. A named save point never expires.")
@json_option
def checkpoint_command(message: str, as_json: bool) -> None:
    """Take a save point of the working tree and the staged state."""
    saved = save(open_covering(lenient=True), message)
    if as_json:
        print_json(saved)
        return
    lead = "Saved " if saved.created else "Nothing has changed since save point "
    say(lead, (saved.point.id, "cyan"), f" ({saved.point.message})." if message else ".")
    if saved.point.skipped:
        say((f"{not_covered(saved.point)} {why_skipped(saved.coverage)}", "yellow"))


@click.command()
@click.option(
    "--interval",
    type=click.FloatRange(0.1),
    default=5,
    show_default=True,
    help="Seconds between looks.",
)
def watch_command(interval: float) -> None:
    """Take a save point whenever the files change, for editors without hooks."""
    project = open_covering(lenient=True)
    say(f"Watching {project.repo.root}. Press Ctrl-C to stop.")
    warned = ""
    while True:
        try:
            point, created, _ = checkpoint(project, reason="watch")
            problem = not_covered(point)
            if created:
                say(f"{time.strftime('%H:%M:%S')} saved ", (point.id, "cyan"))
        except (SentryError, OSError) as error:
            problem = f"Could not save: {project.redact(describe(error))}"
        if problem and problem != warned:
            say((problem, "yellow"), err=True)
        warned = problem
        time.sleep(interval)
