import click

from gitsentry.cli.options import json_option, open_project
from gitsentry.cli.output import print_json, say
from gitsentry.continuity.wake.wording import advice
from gitsentry.ops.counters import tick


@click.command()
@json_option
def command(as_json: bool) -> None:
    """Count one cycle of work. After enough of them, the agent is told to step back."""
    counter = tick(open_project())
    if as_json:
        print_json(counter)
    else:
        say(advice(counter) if counter.spent else f"Cycle {counter.total} of {counter.budget}.")
