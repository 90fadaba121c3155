import click

from gitsentry.cli.options import global_option, json_option, open_project
from gitsentry.cli.output import answer
from gitsentry.ops.digest import as_markdown, digest


@click.command()
@click.option("--weekly", "period", flag_value="7d", help="The last seven days (the default).")
@click.option("--daily", "period", flag_value="1d", help="The last day.")
@click.option("--monthly", "period", flag_value="30d", help="The last thirty days.")
@click.option("--since", default="", metavar="WHEN", help="From a date, or a duration ago.")
@click.option("--until", default="", metavar="WHEN", help="Up to and including a date.")
@global_option
@json_option
def command(period: str, since: str, until: str, user_wide: bool, as_json: bool) -> None:
    """Summarise decisions, incidents and trouble spots, as Markdown."""
    summary = digest(open_project(user_wide), since, until, period)
    answer(as_json, summary, as_markdown(summary))
