import click

from gitsentry.cli.options import json_option, open_covering
from gitsentry.cli.output import print_json, say
from gitsentry.project import current_session
from gitsentry.savepoints.checkpoint import checkpoint
from gitsentry.savepoints.health import not_covered, why_skipped


@click.command()
@click.option("-m", "--message", default="", help="Name it. A named save point never expires.")
@json_option
def command(message: str, as_json: bool) -> int:
    """Take a save point of the working tree and the staged state."""
    project = open_covering(lenient=True)
    named, session = bool(message.strip()), current_session()
    saved = checkpoint(project, reason="manual", message=message, named=named, session=session)
    if as_json:
        print_json(saved)
        return 0
    lead = "Saved " if saved.created else "Nothing has changed since save point "
    say(lead, (saved.point.id, "cyan"), f" ({saved.point.message})." if message else ".")
    if saved.point.skipped:
        say((f"{not_covered(saved.point)} {why_skipped(saved.coverage)}", "yellow"))
    return 0
