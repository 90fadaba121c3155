import click

from gitsentry.cli.output import json_option, open_project, print_json, say
from gitsentry.project import current_session


@click.command()
@click.option("-m", "--message", default="", help="A summary: where the work stands, and why.")
@json_option
def command(message: str, as_json: bool) -> None:
    """Leave a handoff for the next agent session on this branch."""
    from gitsentry.session.handoff.write import write_handoff

    record = write_handoff(open_project(), session=current_session(), message=message)
    print_json(record) if as_json else say(record.text)
