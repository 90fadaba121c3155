import click

from gitsentry.base.text import one_line
from gitsentry.cli.options import global_option, json_option, open_project
from gitsentry.cli.output import print_json, say
from gitsentry.memory.forget import forget


@click.command()
@click.argument("ids", metavar="ID...", nargs=-1, required=True)
@click.option("-m", "--reason", default="", help="Why, for the log.")
@global_option
@json_option
def command(ids: tuple[str, ...], reason: str, user_wide: bool, as_json: bool) -> None:
    """Hide records from recall and routing. Their text stays; `erase` removes it."""
    records = forget(open_project(user_wide), ids, reason=reason)
    if as_json:
        print_json({"ids": [record.id for record in records]})
        return
    for record in records:
        say("Forgot ", (record.id, "yellow"), f" {one_line(record.text, 70)}")
