"""The commands that put files back."""

import os
import shlex
from collections.abc import Callable

import click

from gitsentry.base import clock
from gitsentry.base.text import plural, some
from gitsentry.cli.options import json_option
from gitsentry.cli.output import print_json, say
from gitsentry.cli.paths import from_root, open_covering
from gitsentry.ops.restore import redo, restore, undo
from gitsentry.project import Project
from gitsentry.savepoints.apply import Restored

_SHOWN = 20


def restore_options(command: Callable[..., None]) -> Callable[..., None]:
    dry_run = click.option("-n", "--dry-run", is_flag=True, help="Only say what would change.")
    force = click.option(
        "--force", is_flag=True, help="Also over another worktree's or live agent session's work."
    )
    return dry_run(force(json_option(command)))


def show(result: Restored, as_json: bool, way_back: str) -> None:
    if as_json:
        print_json(result)
        return
    about = ", ".join(filter(None, (result.message, clock.ago(result.time))))
    changed = result.written or result.removed or result.staged
    if not changed and (result.left_alone or result.move_back):
        say(f"No file to change for save point {result.id} ({about}).")
    elif not (changed or result.saved):
        say(f"Nothing to change: this is already save point {result.id} ({about}).")
    else:
        verb = "Would restore" if result.dry_run else "Restored"
        say(f"{verb} save point ", (result.id, "cyan"), f" ({about}).")
    list_files("restore" if result.dry_run else "restored", result.written, result.dry_run)
    list_files("remove " if result.dry_run else "removed ", result.removed, result.dry_run)
    if result.staged:
        say(f"  staged state of {plural(len(result.staged), 'file')}")
    kept = [f"{path}: {why}" for path, why in result.left_alone.items()]
    list_files("left alone", kept, result.dry_run)
    for note in result.notes:
        say(note)
    for command in result.move_back:
        say("HEAD has moved since, and stays where it is. To move it back: ", (command, "bold"))
    if result.saved and (result.removed or result.staged or result.written != result.staying):
        but = ", but deletes no ignored file" if result.staying else ""
        command = f"`git sentry {way_back}`"
        say(f"The state before is save point {result.saved}; {command} returns to it{but}.")


def show_missing(project: Project, missing: dict[str, str]) -> None:
    if not missing:
        return
    paths = list(missing)
    say((f"Still missing, deleted by an earlier step: {some(paths)}", "yellow"))
    if len(paths) > _SHOWN:
        say("`git sentry lost` lists them, and another `git sentry undo` goes one step further.")
        return
    typed = [os.path.relpath(os.path.join(project.repo.root, path)) for path in paths]
    command = shlex.join(["git", "sentry", "restore", missing[paths[0]], "--", *typed])
    say("To bring back only those: ", (command, "bold"))


def list_files(label: str, lines: list[str], whole: bool) -> None:
    for line in lines if whole else lines[:_SHOWN]:
        say((f"  {label} ", "dim"), line)
    if not whole and len(lines) > _SHOWN:
        say((f"  and {len(lines) - _SHOWN:,} more", "dim"))


@click.command()
@click.argument("id")
@click.argument("paths", nargs=-1, metavar="[-- PATH...]")
@click.option("--markers", is_flag=True, help="Mark conflicts with work from another machine.")
@restore_options
def restore_command(
    id: str, paths: tuple[str, ...], dry_run: bool, force: bool, markers: bool, as_json: bool
) -> None:
    """Bring back a save point's files and staged state.

    The present state is saved first. No branch moves, and no ignored file is deleted. An
    ignored file comes back if it is missing, or if you name it. Work from another machine is
    merged in.
    """
    project = open_covering(lenient=True)
    chosen = from_root(project, paths, outside=True)
    result = restore(project, id, chosen, dry_run=dry_run, force=force, markers=markers)
    show(result, as_json, "undo")


@click.command()
@restore_options
def undo_command(dry_run: bool, force: bool, as_json: bool) -> None:
    """Take back the last step: return to the newest save point that differs from now.

    Ignored files come back if that step deleted or changed them. Run it again to walk further back.
    """
    project = open_covering(lenient=True)
    result = undo(project, dry_run=dry_run, force=force)
    show(result, as_json, "redo")
    if not as_json:
        show_missing(project, result.missing)


@click.command()
@restore_options
def redo_command(dry_run: bool, force: bool, as_json: bool) -> None:
    """Take back the last undo."""
    result = redo(open_covering(lenient=True), dry_run=dry_run, force=force)
    show(result, as_json, "undo")
