import shlex
from typing import Any

import click

from gitsentry.base import clock
from gitsentry.base.text import plural, some
from gitsentry.cli.commands._sync_key import key, remind
from gitsentry.cli.commands._sync_progress import progress_line
from gitsentry.cli.options import global_option, json_option, open_project
from gitsentry.cli.output import answer, print_json, say
from gitsentry.ops.backup import export_brain, import_brain
from gitsentry.ops.sync import init as start
from gitsentry.ops.sync import status as sync_status
from gitsentry.ops.sync import sync, turn_off
from gitsentry.ops.sync_unattended import sync_unattended
from gitsentry.project import Project
from gitsentry.secrets import named
from gitsentry.sync import address
from gitsentry.sync.transports.nats_url import is_nats

same_project_option = click.option(
    "--same-project",
    is_flag=True,
    help="Vouch that the brain is this project's, though their histories differ.",
)


@click.group(invoke_without_command=True)
@click.option(
    "--checkpoints", is_flag=True, help="Also send this working tree, and fetch the others'."
)
@click.option(
    "--repair",
    is_flag=True,
    help="Delete tampered and forged objects from the remote, and send again what it lost.",
)
@click.option("--background", is_flag=True, hidden=True)
@global_option
@json_option
@click.pass_context
def command(
    context: click.Context,
    checkpoints: bool,
    repair: bool,
    background: bool,
    user_wide: bool,
    as_json: bool,
) -> None:
    """Keep one brain on every machine, through encrypted storage.

    With no subcommand: verify the remote, merge what it has and send what it lacks.
    """
    if context.invoked_subcommand:
        if checkpoints or repair:
            context.fail("--checkpoints and --repair go with `sync` alone.")
        given = {"user_wide": user_wide, "as_json": as_json}
        for_keys = dict.fromkeys(key.commands, given)
        context.default_map = {context.invoked_subcommand: given | for_keys}
        return
    if background:
        sync_unattended(Project.open(lenient=True))
        return
    with progress_line() as progress:
        project = open_project(user_wide)
        done = sync(project, checkpoints=checkpoints, repair=repair, progress=progress)
    if as_json:
        print_json(done)
        return
    say(_moved(done.pulled, done.pushed, "record"), (f" ({done.url})", "dim"))
    if checkpoints:
        say(_moved(len(done.checkpoints_pulled), done.checkpoints_pushed, "save point"))
        if done.checkpoints_pulled:
            say("No file was changed. To merge that work into your files:")
        for point in done.checkpoints_pulled:
            say(f"  git sentry restore {point}")
    if done.left_out:
        say((f"Left out, for holding a secret: {some(done.left_out, 20)}", "yellow"))
    _tell_of_secrets(project)


def _tell_of_secrets(project: Project) -> None:
    if notice := named.notice(project):
        say((notice, "yellow"))


@command.command()
@click.argument("url")
@click.option("--endpoint", default="", metavar="URL", help="The S3 server, if it is not AWS.")
@click.option("--region", default="", metavar="NAME", help="The S3 region.")
@click.option("--profile", default="", metavar="NAME", help="The AWS profile with the keys.")
@click.option(
    "--trust", default="", metavar="FINGERPRINT", help="The owner's, to join a teammate's brain."
)
@same_project_option
@global_option
@json_option
def init(url: str, user_wide: bool, as_json: bool, **options: Any) -> None:
    """Start a brain at URL, or join the one that is there, and sync.

    URL is s3://BUCKET/PREFIX, nats://HOST/NAME, a git URL, path or remote name, or file:///FOLDER.
    """
    with progress_line() as progress:
        done = start(open_project(user_wide), url, progress=progress, **options)
    if as_json:
        print_json(done)
    else:
        say(f"{'Started a' if done.created else 'Joined the'} brain at {done.url}")
        say(_moved(done.pulled, done.pushed, "record"))
        _tell_of_secrets(open_project(user_wide))
    if done.created:
        remind(done.key_place, done.new_key, err=as_json)
    if done.created and not as_json:
        again = f"git sentry sync init {'--global ' if user_wide else ''}{shlex.quote(done.url)}"
        say(f"On another machine: `git sentry sync key import FILE`, then `{again}`.")


@command.command()
@global_option
@json_option
def status(user_wide: bool, as_json: bool) -> None:
    """Show the lag and the last error, without using the network."""
    found = sync_status(open_project(user_wide))
    if as_json:
        print_json(found)
    elif not found.configured:
        flag = " --global" if user_wide else ""
        say(f"Sync is not set up. Run `git sentry sync init{flag} URL`.")
    else:
        say(f"Remote      {found.url}")
        say(f"Last sync   {clock.ago(found.last_sync) if found.last_sync else 'never'}")
        say(f"To send     {plural(found.pending, 'record')}")
        when = "at the start and end of agent sessions"
        when += ", and live while the resident runs" if is_nats(found.url) else ""
        say(f"Background  {when if found.auto else 'off'}")
        if found.last_error and found.last_error_time:
            say("Last error  ", (f"{clock.ago(found.last_error_time)}: {found.last_error}", "red"))


@command.command()
@global_option
def off(user_wide: bool) -> None:
    """Stop syncing. The remote, the key and the local brain are kept."""
    turn_off(project := open_project(user_wide))
    if address.configured(project):
        say("The environment or your global git config still names a sync URL.")
    else:
        say("Sync is off.")


@command.command("export")
@click.argument("file")
@global_option
@json_option
def export_file(file: str, user_wide: bool, as_json: bool) -> None:
    """Write the whole brain to one encrypted FILE."""
    with progress_line() as progress:
        done = export_brain(open_project(user_wide), file, progress=progress)
    answer(as_json, done, f"Wrote {plural(done.records, 'record')} to {done.file}")
    if done.new_key:
        remind(done.key_place, True, err=as_json)


@command.command("import")
@click.argument("file")
@same_project_option
@global_option
@json_option
def import_file(file: str, same_project: bool, user_wide: bool, as_json: bool) -> None:
    """Merge in a FILE that `sync export` wrote."""
    with progress_line() as progress:
        project = open_project(user_wide)
        done = import_brain(project, file, same_project=same_project, progress=progress)
    answer(as_json, done, f"Added {plural(done.records, 'record')} from {done.file}")


command.add_command(key)


def _moved(pulled: int, pushed: int, noun: str) -> str:
    return f"Received {plural(pulled, noun)} and sent {pushed:,}"
