"""The commands that list, compare and delete save points."""

import os

import click

from gitsentry.base import clock
from gitsentry.base.text import one_line, plural
from gitsentry.cli.options import json_option
from gitsentry.cli.output import Colour, answer, print_json, say
from gitsentry.cli.paths import PathsAfterDashes, from_root, open_covering
from gitsentry.ops.changes import save_points
from gitsentry.ops.drop import drop
from gitsentry.ops.lost import lost
from gitsentry.savepoints.diff import changes
from gitsentry.savepoints.patch import patch

_POINTS_SHOWN, _FILES_SHOWN = 20, 50
_COLOURS: dict[str, Colour] = {"+": "green", "-": "red", "@": "cyan", "d": "bold"}


@click.command()
@click.option("-n", "limit", type=click.IntRange(0), help="How many: 20, or all as JSON; 0 is all.")
@click.option("--all", "everywhere", is_flag=True, help="Also other worktrees' and synced ones.")
@json_option
def checkpoints_command(limit: int | None, everywhere: bool, as_json: bool) -> None:
    """List save points, newest first."""
    count = _POINTS_SHOWN if limit is None and not as_json else limit or None
    found = save_points(open_covering(), limit=count and count + 1, everywhere=everywhere)
    if as_json:
        print_json(found[:count])
        return
    for one in found[:count]:
        point = one.point
        worktree = f"{point.worktree}: " if everywhere else ""
        skipped = f"  ({plural(len(point.skipped), 'file')} not covered)" if point.skipped else ""
        say(
            (point.id, "cyan"),
            f"  {clock.ago(point.time):<15} ",
            (f"{worktree}{point.branch or 'detached'}  ", "dim"),
            (point.message, "bold") if point.named else one_line(one.title, 100),
            (skipped, "yellow"),
        )
    if not found:
        say("There are no save points yet. `git sentry checkpoint` takes one.")
    elif count and len(found) > count:
        say(("There are more: -n 0 lists all.", "dim"))


@click.command(cls=PathsAfterDashes)
@click.argument("old", required=False, metavar="[ID")
@click.argument("new", required=False, metavar="[ID]] [-- PATH...]")
@click.option("--name-status", "names", is_flag=True, help="List the files, without the patch.")
@json_option
def diff_command(
    old: str | None, new: str | None, paths: list[str], names: bool, as_json: bool
) -> None:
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


@click.command()
@click.option("--all", "everything", is_flag=True, help="Also content that was overwritten.")
@json_option
def lost_command(everything: bool, as_json: bool) -> None:
    """List files that now exist only in save points, and how to bring each back."""
    found = lost(open_covering(lenient=True), overwritten=everything, cwd=os.getcwd())
    if as_json:
        print_json(found)
        return
    shown = found if everything else found[:_FILES_SHOWN]
    for each in shown:
        about = f"{each.how}, {each.size:,} bytes, saved {clock.ago(each.time)}"
        say((each.path, "bold"), (f"  ({about})", "dim"))
        say(f"  {each.command}")
    if not found:
        say("No file exists only in save points.")
    if not everything:
        more = f"{len(found) - _FILES_SHOWN:,} more, and " if len(found) > _FILES_SHOWN else ""
        say((f"--all adds {more}content that was overwritten.", "dim"))


@click.command()
@click.argument("ids", nargs=-1, metavar="[ID...]")
@click.option("--all", "everything", is_flag=True, help="Every save point of every worktree.")
@json_option
def drop_command(ids: tuple[str, ...], everything: bool, as_json: bool) -> None:
    """Delete save points for good."""
    if bool(ids) == everything:
        raise click.UsageError("give save point ids, or --all.")
    dropped = drop(open_covering(), None if everything else ids)
    answer(as_json, {"dropped": dropped}, f"Dropped {plural(len(dropped), 'save point')}.")
