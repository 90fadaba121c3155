import click

from gitsentry.base import clock
from gitsentry.cli.options import json_option, open_project
from gitsentry.cli.output import print_json, say
from gitsentry.ops.counters import open_counters


@click.command()
@json_option
def command(as_json: bool) -> None:
    """List the open counters: ticks, retry budgets and loops.

    `thought`, `attempt TASK --close` and `touch LOOP --close` end them.
    """
    counters = open_counters(open_project())
    if as_json:
        print_json(counters)
        return
    for counter in reversed(counters):
        used = f"{counter.total} of {counter.budget}" if counter.budget else ""
        parts = (counter.name, used, clock.ago(counter.time), counter.note)
        say(
            (f"{counter.kind:8}", "red" if counter.spent else "dim"), ", ".join(filter(None, parts))
        )
    if not counters:
        say("No counter is open.")
