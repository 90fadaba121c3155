import click

from gitsentry.cli.options import json_option, open_project
from gitsentry.cli.output import print_json, say
from gitsentry.ops.counters import thought


@click.command()
@click.argument("text", nargs=-1)
@json_option
def command(text: tuple[str, ...], as_json: bool) -> None:
    """Record that the agent stepped back, and reset the ticks. TEXT is kept as a note."""
    counter = thought(open_project(), " ".join(text))
    if as_json:
        print_json(counter)
    else:
        say("Stepped back: the cycle count is 0.")
