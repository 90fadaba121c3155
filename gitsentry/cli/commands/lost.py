import os

import click

from gitsentry.base import clock
from gitsentry.cli.options import json_option, open_covering
from gitsentry.cli.output import print_json, say
from gitsentry.savepoints.lost import lost

_SHOWN = 50


@click.command()
@click.option("--all", "everything", is_flag=True, help="Also content that was overwritten.")
@json_option
def command(everything: bool, as_json: bool) -> None:
    """List files that now exist only in save points, and how to bring each back."""
    found = lost(open_covering(lenient=True), overwritten=everything, cwd=os.getcwd())
    if as_json:
        print_json(found)
        return
    shown = found if everything else found[:_SHOWN]
    for each in shown:
        about = f"{each.how}, {each.size:,} bytes, saved {clock.ago(each.time)}"
        say((each.path, "bold"), (f"  ({about})", "dim"))
        say(f"  {each.command}")
    if not found:
        say("No file exists only in save points.")
    if not everything:
        more = f"{len(found) - _SHOWN:,} more, and " if len(found) > _SHOWN else ""
        say((f"--all adds {more}content that was overwritten.", "dim"))
