import click

from gitsentry.base.text import one_line, plural
from gitsentry.changes.revert import Reverted
from gitsentry.cli.commands.restoring import list_files
from gitsentry.cli.options import json_option
from gitsentry.cli.output import print_json, say
from gitsentry.cli.paths import PathsAfterDashes, from_root, open_covering
from gitsentry.ops import changes as ops
from gitsentry.project import Project


@click.command(cls=PathsAfterDashes)
@click.argument("ids", nargs=-1, metavar="[CHANGE]... [-- PATH...]")
@click.option("--prompt", metavar="ID", default="", help="All that this prompt led to, or `last`.")
@click.option("--session", metavar="ID", default="", help="All that this session did, or `last`.")
@click.option("--markers", is_flag=True, help="On a conflict, write conflict markers.")
@click.option("-n", "--dry-run", is_flag=True, help="Only say what would change.")
@json_option
def command(
    ids: tuple[str, ...],
    paths: tuple[str, ...],
    prompt: str,
    session: str,
    markers: bool,
    dry_run: bool,
    as_json: bool,
) -> None:
    """Take back a change, a prompt or a session, and keep all other work.

    It changes files, never commits, and saves first. If a later change is in the way, it changes
    nothing, names that change and exits 1.
    """
    project = open_covering(lenient=True)
    result = ops.revert(
        project,
        ids,
        prompt=prompt,
        session=session,
        paths=from_root(project, paths),
        markers=markers,
        dry_run=dry_run,
    )
    if as_json:
        print_json(result)
    elif result.conflicts and not markers:
        say("Nothing was changed, because later work is in the way.")
        _conflicts(project, result)
        say("Name that change too, leave the file out with `-- PATH…`, or add --markers.")
    else:
        _outcome(project, result)
    if result.conflicts:
        raise click.exceptions.Exit(1)


def _outcome(project: Project, result: Reverted) -> None:
    ids, dry_run = result.changes, result.dry_run
    what = f"change {ids[0]}" if len(ids) == 1 else plural(len(ids), "change")
    if result.written or result.removed:
        part = "part of " if result.left_alone else ""
        say(f"{'Would take' if dry_run else 'Took'} back {part}{what}.")
    elif result.left_alone or result.conflicts:
        say(f"No file was changed for {what}.")
    else:
        say(f"Nothing to change: the files are already without {what}.")
    list_files("change" if dry_run else "changed", result.written, dry_run)
    list_files("remove" if dry_run else "removed", result.removed, dry_run)
    list_files("left alone", [f"{path}: {why}" for path, why in result.left_alone.items()], dry_run)
    _conflicts(project, result)
    for note in result.notes:
        say((note, "yellow"))
    if result.saved:
        say(f"The state before is save point {result.saved}; `git sentry undo` returns to it.")


def _conflicts(project: Project, result: Reverted) -> None:
    for path, reason, later in result.conflicts:
        say(("  conflict ", "red"), f"{path}: {reason}")
        for change, summary, _ in ops.listed(project, later):
            who = f" (session {change.session[:8]})" if change.session else ""
            say("    ", (change.id, "cyan"), f"  {one_line(summary, 70)}{who}")
