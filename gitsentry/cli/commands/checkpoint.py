import click

from gitsentry.cli.output import json_option, open_covering, print_json, say
from gitsentry.project import current_session
from gitsentry.savepoints.checkpoint import checkpoint
from gitsentry.savepoints.health import WHY_SKIPPED, not_covered


@click.command()
@click.option("-m", "--message", default="", help="Name it. A named save point never expires.")
@json_option
def command(message: str, as_json: bool) -> None:
    """Take a save point of the working tree and the staged state."""
    saved = checkpoint(
        open_covering(lenient=True),
        reason="manual",
        message=message,
        named=bool(message.strip()),
        session=current_session(),
    )
    if as_json:
        print_json(saved)
        return
    lead = "Saved " if saved.created else "Nothing has changed since save point "
    say(lead, (saved.point.id, "cyan"), f" ({saved.point.message})." if message else ".")
    if saved.point.skipped:
        say((f"{not_covered(saved.point)} {WHY_SKIPPED}", "yellow"))
