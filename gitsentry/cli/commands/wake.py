import click

from gitsentry.cli.options import json_option
from gitsentry.cli.output import answer
from gitsentry.hosts.installed import broken_hooks
from gitsentry.ops.wake import wake
from gitsentry.project import Project, current_session


@click.command()
@click.option("--all", "everything", is_flag=True, help="Leave nothing out, however long it gets.")
@json_option
def command(everything: bool, as_json: bool) -> None:
    """Print "clean", or what needs attention, most urgent first. Runs at each session start."""
    project = Project.anywhere(lenient=True)
    briefing = wake(
        project,
        session=current_session(),
        broken_hooks=() if project.is_global else broken_hooks(project),
        everything=everything,
    )
    answer(as_json, briefing, str(briefing))
