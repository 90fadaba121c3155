import json

import click

from gitsentry.base.text import one_line
from gitsentry.brain.record import Record
from gitsentry.cli.options import global_option, json_option, open_project
from gitsentry.cli.output import print_json, say
from gitsentry.ops import records


@click.command()
@click.option("-n", "limit", type=click.IntRange(0), help="How many: 20, or all as JSON; 0 is all.")
@click.option("--kind", "kinds", multiple=True, help="Only records of this kind; repeatable.")
@click.option("--session", default="", help="Only this agent session's.")
@click.option("-f", "--follow", is_flag=True, help="Go on printing new ones; JSON is one a line.")
@global_option
@json_option
def command(
    limit: int | None,
    kinds: tuple[str, ...],
    session: str,
    follow: bool,
    user_wide: bool,
    as_json: bool,
) -> None:
    """Show the brain's records, newest first."""
    project = open_project(user_wide)
    count = 20 if limit is None and (follow or not as_json) else limit or None
    if follow:
        for record in records.follow(project, kinds, session, count):
            _show(record, as_json)
    found = records.log(project, kinds, session, count)
    if as_json:
        print_json(found)
        return
    for record in found:
        _show(record, as_json)
    if not found:
        say("There are no such records." if kinds or session else "There are no records yet.")


def _show(record: Record, as_json: bool) -> None:
    if as_json:
        print(json.dumps(record.as_json()), flush=True)
        return
    when = f"  {record.time[:16].replace('T', ' ')}Z  {record.kind:<10} "
    say((record.id, "cyan"), (when, "dim"), one_line(record.signed_text))
