import click

from gitsentry.cli.options import open_covering
from gitsentry.cli.restoring import restore_options, show, show_missing
from gitsentry.project import current_session
from gitsentry.savepoints.restore import undo


@click.command()
@restore_options
def command(dry_run: bool, force: bool, as_json: bool) -> None:
    """Take back the last step: return to the newest save point that differs from now.

    Ignored files come back if that step deleted or changed them. Run it again to walk further back.
    """
    project = open_covering(lenient=True)
    result = undo(project, dry_run=dry_run, force=force, session=current_session())
    show(result, as_json, "redo")
    if not as_json:
        show_missing(project, result.missing)
