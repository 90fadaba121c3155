import click

from gitsentry.cli.options import open_covering
from gitsentry.cli.restoring import from_root, restore_options, show
from gitsentry.project import current_session
from gitsentry.savepoints.restore import restore


@click.command()
@click.argument("id")
@click.argument("paths", nargs=-1, metavar="[-- PATH...]")
@click.option("--markers", is_flag=True, help="Mark conflicts with work from another machine.")
@restore_options
def command(
    id: str, paths: tuple[str, ...], dry_run: bool, force: bool, markers: bool, as_json: bool
) -> None:
    """Bring back a save point's files and staged state.

    The present state is saved first. No branch moves, and no ignored file is deleted. An
    ignored file comes back if it is missing, or if you name it. Work from another machine is
    merged in.
    """
    project = open_covering(lenient=True)
    chosen = from_root(project, paths, outside=True)
    result = restore(
        project,
        id,
        chosen,
        dry_run=dry_run,
        force=force,
        markers=markers,
        session=current_session(),
    )
    show(result, as_json, "undo")
