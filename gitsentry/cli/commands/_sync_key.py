"""`sync key …`: this user's key, and the members of a brain."""

import os
import shlex
import sys

import click

from gitsentry.base import disk
from gitsentry.base.errors import SentryError
from gitsentry.cli.commands._sync_progress import progress_line
from gitsentry.cli.options import global_option, json_option, open_project
from gitsentry.cli.output import answer, print_json, say
from gitsentry.ops import members
from gitsentry.project import Project
from gitsentry.sync import keystore


@click.group()
def key() -> None:
    """Back up and move your key, and add or remove teammates."""


@key.command()
@json_option
def show(as_json: bool) -> None:
    """Print your public key, making a key if you have none."""
    found, place, new = keystore.own(Project.anywhere())
    answer(as_json, {"public_key": found.public, "key_place": place, "new_key": new}, found.public)
    if new:
        remind(place, new, err=True)


@key.command("export")
@click.argument("file")
def export_key(file: str) -> None:
    """Write your secret key to a new owner-only FILE, or with - to standard output."""
    if file == "-":
        print(keystore.export(Project.anywhere()), end="")
    else:
        keystore.export(Project.anywhere(), file)
        say(f"Wrote your secret key to {file}. Keep it in a password manager or offline.")


@key.command("import")
@click.argument("file", default="-")
@json_option
def import_key(file: str, as_json: bool) -> None:
    """Store the secret key from FILE or standard input. Keys that you had are kept."""
    if file.strip().upper().startswith("AGE-SECRET-KEY-") and not os.path.exists(file):
        raise SentryError("a key is not taken as an argument", "Give a file, or pipe it in.")
    if file != "-":
        text = disk.read_text(file, keystore.FILE_LIMIT)
    elif sys.stdin.isatty():
        text = click.prompt("Secret key", hide_input=True, err=True)
    else:
        text = sys.stdin.buffer.read(keystore.FILE_LIMIT).decode(errors="replace")
    keys = keystore.parse(text, "the input" if file == "-" else file)
    place = keystore.keep(Project.anywhere(), keys)
    answer(
        as_json,
        {"public_key": keys[0].public, "key_place": place},
        f"Stored the key of {keys[0].public} in {place}",
    )


@key.command("list")
@global_option
@json_option
def list_members(user_wide: bool, as_json: bool) -> None:
    """List who can read and write this brain."""
    _show(members.team(open_project(user_wide)), as_json)


@key.command()
@click.argument("public_key")
@click.option("--name", default="", help="What to call them in the list.")
@global_option
@json_option
def add(public_key: str, name: str, user_wide: bool, as_json: bool) -> None:
    """Let a teammate read and write this brain."""
    with progress_line() as progress:
        team = members.add(open_project(user_wide), public_key, name, progress=progress)
    _show(team, as_json)
    if not as_json:
        options = f"{'--global ' if user_wide else ''}--trust {team.owner_fingerprint}"
        say(f"They join with: git sentry sync init {shlex.quote(team.url)} {options}")


@key.command()
@click.argument("member")
@global_option
@json_option
def remove(member: str, user_wide: bool, as_json: bool) -> None:
    """Remove a teammate, by public key or name, and rotate the shared key."""
    with progress_line() as progress:
        team = members.remove(open_project(user_wide), member, progress=progress)
    _show(team, as_json)
    if not as_json:
        say("The shared key was rotated. They keep what they had; revoke their storage access too.")


@key.command()
@global_option
@json_option
def rotate(user_wide: bool, as_json: bool) -> None:
    """Encrypt the remote again under a new shared key. Members keep their own keys."""
    with progress_line() as progress:
        team = members.rotate(open_project(user_wide), progress=progress)
    _show(team, as_json)


def remind(place: str, new: bool, *, err: bool) -> None:
    say(f"Your {'new ' if new else ''}sync key is in {place}", err=err)
    warning = "Back up the key: without it nobody can decrypt what you sync."
    say((warning, "yellow"), " Run `git sentry sync key export FILE`.", err=err)


def _show(team: members.Team, as_json: bool) -> None:
    if as_json:
        print_json(team)
        return
    for member in team.members:
        say(f"{member.public_key}  {member.name}", (" (you)" if member.you else "", "dim"))
    say((f"Owner's fingerprint: {team.owner_fingerprint}", "dim"))
