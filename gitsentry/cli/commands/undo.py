import click

from gitsentry.cli.options import open_covering
from gitsentry.cli.restoring import restore_options, show
from gitsentry.project import current_session
from gitsentry.savepoints.restore import undo


@click.command()
@restore_options
def command(dry_run: bool, force: bool, as_json: bool) -> None:
    """Return to the newest save point that differs from now.

    Run it again to walk further back.
    """
    result = undo(
        open_covering(lenient=True), dry_run=dry_run, force=force, session=current_session()
    )
    show(result, as_json, "redo")
