import click

from gitsentry.cli.options import json_option, open_project
from gitsentry.cli.output import print_json, say
from gitsentry.ops.counters import close, touch


@click.command()
@click.argument("loop")
@click.option("-m", "--message", "note", default="", help="Where it stands, or the next step.")
@click.option("--close", "closes", is_flag=True, help="It needs no more attention.")
@json_option
def command(loop: str, note: str, closes: bool, as_json: bool) -> None:
    """Open LOOP, something to come back to, or mark it as looked after.

    `wake` names a loop that has gone cold.
    """
    project = open_project()
    counter = close(project, "loop", loop) if closes else touch(project, loop, note=note)
    if as_json:
        print_json(counter)
    else:
        verb = "Closed" if closes else "Opened" if counter.total == 1 else "Touched"
        say(f"{verb} {counter.name}.")
