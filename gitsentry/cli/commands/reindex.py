import click

from gitsentry.base.text import plural
from gitsentry.cli.options import global_option, json_option, open_project
from gitsentry.cli.output import print_json, say
from gitsentry.cli.progress import show_progress
from gitsentry.ops.search import reindex


@click.command()
@click.option("--update", is_flag=True, help="Keep what is indexed, and add what is missing.")
@click.option("--team", is_flag=True, help="Rebuild this repository's part of the team index.")
@global_option
@json_option
def command(update: bool, team: bool, user_wide: bool, as_json: bool) -> None:
    """Rebuild the search index from the brain branch.

    Searches keep the index up to date by themselves, so this is for an index that is in doubt,
    or to wait for a large import to be embedded.
    """
    result = reindex(open_project(user_wide), update=update, team=team, progress=show_progress)
    if as_json:
        print_json(result)
        return
    say(f"Indexed {plural(result.records, 'record')}, {result.embedded:,} of them by meaning too.")
    if result.note:
        say((f"Not embedded: {result.note}", "yellow"))
