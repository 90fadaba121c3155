import click

from gitsentry.base.text import plural
from gitsentry.cli.options import json_option
from gitsentry.cli.output import print_json, say
from gitsentry.project import Project
from gitsentry.secrets import allow


@click.command()
@click.argument("fingerprints", nargs=-1, metavar="[FINGERPRINT]...")
@click.option("--baseline", is_flag=True, help="Allow all that is in the tree and history today.")
@click.option("-m", "--reason", default="", help="Why, for the audit log and the allow list.")
@json_option
def command(fingerprints: tuple[str, ...], baseline: bool, reason: str, as_json: bool) -> None:
    """Let a finding of the secret scanner pass.

    Its fingerprint goes into .gitsentry-allow: commit that file to share the decision, and delete
    a line to take it back.
    """
    if bool(fingerprints) == baseline:
        raise click.UsageError("give fingerprints, or --baseline.")
    if baseline:
        result = allow.baseline(Project.open(), reason=reason)
    else:
        result = allow.allow(Project.open(), fingerprints, reason=reason)
    if as_json:
        print_json(result)
    elif result.added:
        say(f"Allowed {plural(len(result.added), 'finding')}. Commit {result.file} to share this.")
    else:
        say("Already allowed." if result.already else "There is nothing to allow.")
