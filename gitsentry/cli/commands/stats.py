import click

from gitsentry.base.text import one_line, plural
from gitsentry.cli.options import global_option, json_option
from gitsentry.cli.output import print_json, say
from gitsentry.cli.recordings import open_recordings, table
from gitsentry.ops.sessions import stats
from gitsentry.recorder.filing import cost_text
from gitsentry.recorder.model import dollars

_GROUPINGS = ("day", "model", "branch", "agent")
_FIGURES = ("turns", "input", "output", "cache read", "cache write", "cost")


@click.command()
@click.option("--by", type=click.Choice(_GROUPINGS, False), help="Only this table.")
@click.option("--since", default="", metavar="WHEN", help="From a day (UTC), or the last 30d.")
@click.option("--until", default="", metavar="WHEN", help="Up to and including this day.")
@global_option
@json_option
def command(by: str | None, since: str, until: str, user_wide: bool, as_json: bool) -> None:
    """Show tokens and cost by day, model and branch."""
    found = stats(open_recordings(user_wide), since=since, until=until)
    if as_json:
        print_json(getattr(found, f"by_{by}") if by else found)
        return
    total, month = found.total, found.month
    for grouping in ([by] if by else _GROUPINGS[:3]) if total.turns else ():
        rows = [
            [one_line(row.key, 50) or "(none)", *row[1:6], cost_text(row.cost, row.unpriced_turns)]
            for row in getattr(found, f"by_{grouping}")
        ]
        table((grouping, *_FIGURES), rows)
        say()
    say(f"In all: {plural(total.turns, 'turn')}, {cost_text(total.cost, total.unpriced_turns)}.")
    limit = f"the limit is {dollars(month.limit)}" if month.limit else "no limit is set"
    say(f"This month: {cost_text(month.cost, month.unpriced_turns)}; {limit}.")
    if total.unpriced_turns:
        say(("Cost limits cannot see unpriced turns. Give a price in recorder.prices.", "yellow"))
