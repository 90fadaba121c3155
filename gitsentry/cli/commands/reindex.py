import click

from gitsentry.base.text import plural
from gitsentry.cli.embedding import show_progress
from gitsentry.cli.options import global_option, json_option, open_project
from gitsentry.cli.output import print_json, say
from gitsentry.memory.embedding.models import pull_on_first_use
from gitsentry.memory.index.reindex import reindex
from gitsentry.memory.team.publish import publish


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
    project = open_project(user_wide)
    if project.store.exists:
        pull_on_first_use(project)
    if team:
        result = publish(project, rebuild=not update, progress=show_progress)
    else:
        result = reindex(project, update=update, progress=show_progress)
    if as_json:
        print_json(result)
        return
    say(f"Indexed {plural(result.records, 'record')}, {result.embedded:,} of them by meaning too.")
    if result.note:
        say((f"Not embedded: {result.note}", "yellow"))
