"""`git sentry secret`."""

import os
import signal
import sys

import click

from gitsentry.cli.options import json_option
from gitsentry.cli.output import answer, print_json, say
from gitsentry.ops import named_secrets
from gitsentry.ops.named_secrets import Named
from gitsentry.project import Project

_PLACES = {"keychain": "the OS keychain", "file": "an encrypted file, as no keychain took it"}


@click.group()
def command() -> None:
    """Keep secrets by name, so that commands can use values that nobody sees."""


@command.command("set", context_settings={"allow_extra_args": True})
@click.argument("name")
@click.option("--allow", is_flag=True, help="Also let agents run commands with it.")
@json_option
@click.pass_context
def set_secret(context: click.Context, name: str, allow: bool, as_json: bool) -> None:
    """Store the value on stdin under NAME. A terminal asks for it without showing it."""
    if context.args:
        context.fail("the value goes on stdin, never in an argument.")
    project = Project.covering()
    named_secrets.check_name(project, name)
    if sys.stdin.isatty():
        value = click.prompt(f"Value of {name}", hide_input=True, err=True).encode()
    else:
        value = sys.stdin.buffer.read(named_secrets.LARGEST + 1)
    stored = named_secrets.set_secret(project, name, value, allow=allow)
    hint = "" if stored.allowed else f" `git sentry secret allow {name}` lets agents use it."
    answer(as_json, stored, f"Stored {name} in {_PLACES[stored.place]}.{hint}")


@command.command("list")
@json_option
def list_secrets(as_json: bool) -> None:
    """List the names, and which of them have no value on this machine."""
    found = named_secrets.list_secrets(Project.covering())
    if as_json:
        print_json(found)
        return
    for secret in found:
        name = secret.name.ljust(max(len(each.name) for each in found))
        say((name, "bold"), "  ", (_state(secret), "yellow" if secret.missing else "dim"))
    if not found:
        say("No named secrets. `git sentry secret set NAME` stores one.")


def _state(secret: Named) -> str:
    if secret.missing:
        return f"missing here: git sentry secret set {secret.name}"
    return f"{secret.place}, {'agents may use it' if secret.allowed else 'not for agents'}"


@command.command()
@click.argument("name")
@json_option
def remove(name: str, as_json: bool) -> None:
    """Delete the value here, and stop other machines from asking for it."""
    named_secrets.remove_secret(Project.covering(), name)
    answer(as_json, {"name": name, "removed": True}, f"Removed {name}.")


@command.command()
@click.argument("names", nargs=-1, required=True, metavar="NAME...")
@click.option("--revoke", is_flag=True, help="Take the permission back.")
@json_option
def allow(names: tuple[str, ...], revoke: bool, as_json: bool) -> None:
    """Let agents on this machine run commands with these secrets."""
    project = Project.covering()
    changed = [named_secrets.allow_secret(project, name, allowed=not revoke) for name in names]
    when = "no longer" if revoke else "now"
    answer(as_json, changed, f"Agents may {when} use {', '.join(names)}.")


@command.command(context_settings={"allow_interspersed_args": False})
@click.argument("words", nargs=-1, type=click.UNPROCESSED, metavar="NAME... -- COMMAND...")
def run(words: tuple[str, ...]) -> int:
    """Run a command with these secrets in its environment, and masked in its output.

    It exits as the command does. To put a value in an argument, let a shell expand it:
    git sentry secret run TOKEN -- sh -c 'deploy --token "$TOKEN"'
    """
    dashes = words.index("--") if "--" in words else 0
    if not 0 < dashes < len(words) - 1:
        raise click.UsageError("give the names, then --, then the command.")
    status = named_secrets.run_with(Project.covering(), words[:dashes], words[dashes + 1 :])
    if status < 0:  # end the same way, so that a shell stops its loop after Ctrl-C
        if -status != signal.SIGKILL:
            signal.signal(-status, signal.SIG_DFL)
        os.kill(os.getpid(), -status)
    return status if status >= 0 else 128 - status
