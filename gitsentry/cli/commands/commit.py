import click

from gitsentry.cli.commands.restoring import list_files
from gitsentry.cli.options import json_option
from gitsentry.cli.output import print_json, say
from gitsentry.cli.paths import open_covering
from gitsentry.ops import changes as ops
from gitsentry.project import current_session


@click.command()
@click.option("--session", metavar="ID", help="Whose lines, or `last`. An agent's own by default.")
@click.option("-m", "--message", "paragraphs", multiple=True, help="As for `git commit`.")
@click.option("-n", "--dry-run", is_flag=True, help="Only say which files would be committed.")
@json_option
def command(session: str | None, paragraphs: tuple[str, ...], dry_run: bool, as_json: bool) -> None:
    """Commit only one session's lines, and leave all other work as it is, staged or not."""
    if not (session := session or current_session()):
        raise click.UsageError("say whose lines with --session ID; `git sentry changes` shows ids")
    result = ops.commit(open_covering(), session, "\n\n".join(paragraphs), dry_run=dry_run)
    if as_json:
        print_json(result)
        return
    say(result.output or "Would commit the session's part of:")
    list_files("commit" if dry_run else "committed", result.files, dry_run)
    if result.left_out:
        say(("That is only part of the session's work.", "yellow"))
    list_files("left out", [f"{path}: {why}" for path, why in result.left_out.items()], dry_run)
