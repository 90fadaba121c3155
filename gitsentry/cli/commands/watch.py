import time

import click

from gitsentry.base.errors import SentryError, describe
from gitsentry.cli.options import open_covering
from gitsentry.cli.output import say
from gitsentry.savepoints.checkpoint import checkpoint
from gitsentry.savepoints.health import not_covered


@click.command()
@click.option(
    "--interval",
    type=click.FloatRange(0.1),
    default=5,
    show_default=True,
    help="Seconds between looks.",
)
def command(interval: float) -> None:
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
            problem = f"Could not save: {describe(error)}"
        if problem and problem != warned:
            say((problem, "yellow"), err=True)
        warned = problem
        time.sleep(interval)
