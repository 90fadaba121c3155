import click

from gitsentry.base import clock
from gitsentry.base.text import one_line, plural
from gitsentry.cli.options import json_option, open_covering
from gitsentry.cli.output import print_json, say
from gitsentry.savepoints.points import list_points

_SHOWN = 20


@click.command()
@click.option("-n", "limit", type=click.IntRange(0), help="How many: 20, or all as JSON; 0 is all.")
@click.option("--all", "everywhere", is_flag=True, help="Also other worktrees' and synced ones.")
@json_option
def command(limit: int | None, everywhere: bool, as_json: bool) -> None:
    """List save points, newest first."""
    count = _SHOWN if limit is None and not as_json else limit or None
    found = list_points(open_covering(), limit=count and count + 1, everywhere=everywhere)
    if as_json:
        print_json(found[:count])
        return
    for point in found[:count]:
        say(
            (point.id, "cyan"),
            f"  {clock.ago(point.time):<15} ",
            (f"{point.worktree}: " * everywhere + f"{point.branch or 'detached'}  ", "dim"),
            (point.message, "bold") if point.named else one_line(point.message or point.reason, 80),
            (
                f"  ({plural(len(point.skipped), 'file')} not covered)" * bool(point.skipped),
                "yellow",
            ),
        )
    if not found:
        say("There are no save points yet. `git sentry checkpoint` takes one.")
    elif count and len(found) > count:
        say(("There are more: -n 0 lists all.", "dim"))
