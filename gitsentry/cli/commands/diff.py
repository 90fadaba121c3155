import click

from gitsentry.cli.options import json_option, open_covering
from gitsentry.cli.output import Colour, print_json, say
from gitsentry.cli.restoring import from_root
from gitsentry.savepoints.diff import changes
from gitsentry.savepoints.patch import patch

_COLOURS: dict[str, Colour] = {"+": "green", "-": "red", "@": "cyan", "d": "bold"}


class PathsAfterDashes(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        cut = args.index("--") if "--" in args else len(args)
        rest = super().parse_args(ctx, args[:cut])
        ctx.params["paths"] = args[cut + 1 :]
        return rest


@click.command(cls=PathsAfterDashes)
@click.argument("old", required=False, metavar="[ID")
@click.argument("new", required=False, metavar="[ID]] [-- PATH...]")
@click.option("--name-status", "names", is_flag=True, help="List the files, without the patch.")
@json_option
def command(old: str | None, new: str | None, paths: list[str], names: bool, as_json: bool) -> None:
    """Show what changed since a save point, or between two.

    With no ID, since the newest one. Secrets are redacted.
    """
    project = open_covering(lenient=True)
    limits = from_root(project, paths)
    if as_json:
        print_json(changes(project, old, new, limits))
    elif names:
        for change in changes(project, old, new, limits):
            say(f"{change.status:<9}{change.path}")
    else:
        for line in patch(project, old, new, limits):
            say((line, _COLOURS[line[0]]) if line[:1] in _COLOURS else line)
