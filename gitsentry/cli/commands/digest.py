import click

from gitsentry.base import clock
from gitsentry.base.dates import boundary
from gitsentry.base.units import duration
from gitsentry.cli.options import global_option, json_option, open_project
from gitsentry.cli.output import print_json, say
from gitsentry.continuity.digest import as_markdown, digest


@click.command()
@click.option("--weekly", "period", flag_value="7d", help="The last seven days (the default).")
@click.option("--daily", "period", flag_value="1d", help="The last day.")
@click.option("--monthly", "period", flag_value="30d", help="The last thirty days.")
@click.option("--since", metavar="WHEN", help="From a date, or a duration ago.")
@click.option("--until", metavar="WHEN", help="Up to and including a date.")
@global_option
@json_option
def command(
    period: str | None, since: str | None, until: str | None, user_wide: bool, as_json: bool
) -> None:
    """Summarise decisions, incidents and trouble spots, as Markdown."""
    end = boundary(until, end=True) if until else ""
    usual = clock.iso(clock.epoch(end or clock.iso()) - duration(period or "7d"))
    summary = digest(open_project(user_wide), boundary(since) if since else usual, end)
    if as_json:
        print_json(summary)
    else:
        say(as_markdown(summary))
