"""What the commands that read or restore save points share."""

import os
import shlex
from collections.abc import Callable, Iterable

import click

from gitsentry.base import clock
from gitsentry.base.errors import SentryError
from gitsentry.base.text import plural, some
from gitsentry.cli.options import json_option
from gitsentry.cli.output import print_json, say
from gitsentry.project import Project
from gitsentry.savepoints.apply import Restored

_SHOWN = 20


def restore_options(command: Callable[..., None]) -> Callable[..., None]:
    dry_run = click.option("-n", "--dry-run", is_flag=True, help="Only say what would change.")
    force = click.option(
        "--force", is_flag=True, help="Also over another worktree's or live agent session's work."
    )
    return dry_run(force(json_option(command)))


def from_root(project: Project, paths: Iterable[str], *, outside: bool = False) -> list[str]:
    """Paths as typed in the current folder, made relative to the repository's root."""
    found = []
    for path in paths:
        if (inside := project.repo.relative(os.path.abspath(path))) is None:
            if not outside:
                raise SentryError(f"{path} is outside the repository")
            inside = os.path.relpath(os.path.realpath(path), project.repo.root).replace(os.sep, "/")
        found.append(inside)
    return found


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
    _list("restore" if result.dry_run else "restored", result.written, result.dry_run)
    _list("remove " if result.dry_run else "removed ", result.removed, result.dry_run)
    if result.staged:
        say(f"  staged state of {plural(len(result.staged), 'file')}")
    kept = [f"{path}: {why}" for path, why in result.left_alone.items()]
    _list("left alone", kept, result.dry_run)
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


def _list(label: str, lines: list[str], whole: bool) -> None:
    for line in lines if whole else lines[:_SHOWN]:
        say((f"  {label} ", "dim"), line)
    if not whole and len(lines) > _SHOWN:
        say((f"  and {len(lines) - _SHOWN:,} more", "dim"))
