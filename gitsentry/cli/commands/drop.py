import click

from gitsentry.base.text import plural
from gitsentry.cli.options import json_option, open_covering
from gitsentry.cli.output import print_json, say
from gitsentry.savepoints.drop import drop


@click.command()
@click.argument("ids", nargs=-1, metavar="[ID...]")
@click.option("--all", "everything", is_flag=True, help="Every save point of every worktree.")
@json_option
def command(ids: tuple[str, ...], everything: bool, as_json: bool) -> None:
    """Delete save points for good."""
    if bool(ids) == everything:
        raise click.UsageError("give save point ids, or --all.")
    dropped = drop(open_covering(), None if everything else ids)
    if as_json:
        print_json({"dropped": dropped})
    else:
        say(f"Dropped {plural(len(dropped), 'save point')}.")
