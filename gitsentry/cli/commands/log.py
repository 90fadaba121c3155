import json
import time

import click

from gitsentry.base.text import one_line
from gitsentry.brain.record import Record
from gitsentry.cli.options import global_option, json_option, open_project
from gitsentry.cli.output import print_json, say
from gitsentry.project import Project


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
    kinds = tuple(kind.lower() for kind in kinds)
    count = 20 if limit is None and (follow or not as_json) else limit or None
    position = project.catalog.position()
    found = project.catalog.find(kinds=kinds, session=session, limit=count)
    if as_json and not follow:
        print_json(found)
        return
    for record in reversed(found) if follow else found:
        _show(record, as_json)
    shown = {record.id for record in found}
    while follow:
        time.sleep(0.25)
        position, news = _since(project, position)
        for record in news:
            if (
                record.id not in shown
                and record.kind in (kinds or [record.kind])
                and session in ("", record.session)
            ):
                _show(record, as_json)
    if not found:
        say("There are no such records." if kinds or session else "There are no records yet.")


def _since(project: Project, position: tuple[str, int]) -> tuple[tuple[str, int], list[Record]]:
    generation, last = position
    if (now := project.catalog.position())[0] != generation:  # rebuilt, so numbered anew
        return now, []
    news = project.catalog.arrivals(last)
    return (generation, news[-1][0] if news else last), [r for _, r in news if not r.erased]


def _show(record: Record, as_json: bool) -> None:
    if as_json:
        print(json.dumps(record.as_json()), flush=True)
        return
    when = f"  {record.time[:16].replace('T', ' ')}Z  {record.kind:<10} "
    say((record.id, "cyan"), (when, "dim"), one_line(record.signed_text))
