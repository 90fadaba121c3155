import click

from gitsentry.cli.options import json_option
from gitsentry.cli.saving import save


@click.command()
@click.option("-m", "--message", default="", help="Name it. A named save point never expires.")
@json_option
def command(message: str, as_json: bool) -> int:
    """Take a save point of the working tree and the staged state."""
    return save(message, as_json)
