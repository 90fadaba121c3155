"""The commands that look into the private store."""

import subprocess

import click

from gitsentry.base.text import plural
from gitsentry.cli.options import global_option, json_option, open_project
from gitsentry.cli.output import print_json, say
from gitsentry.git.process import clean_environment
from gitsentry.ops.verify import verify_all


@click.command()
@global_option
@json_option
def verify_command(user_wide: bool, as_json: bool) -> int:
    """Check the records' hash chains and the save points' objects, and name what is damaged."""
    report = verify_all(open_project(user_wide))
    if as_json:
        print_json(report)
    elif report.ok:
        counts = f"{plural(report.records, 'record')} from {plural(report.replicas, 'replica')}"
        say(("ok", "green"), f": {counts}")
    else:
        for problem in report.problems:
            say((problem.summary(), "red"))
        say("`git sentry doctor --fix` mends what it can, and names what it cannot.")
    return int(not report.ok)


@click.command(context_settings={"ignore_unknown_options": True, "allow_interspersed_args": False})
@global_option
@click.argument("args", nargs=-1, required=True, type=click.UNPROCESSED)
def git_command(user_wide: bool, args: tuple[str, ...]) -> int:
    """Run stock git on the private store, as in `git sentry git log brain`.

    A save point's id is a commit there: `git sentry git show ID:PATH` prints one saved file.
    """
    project = open_project(user_wide)
    project.ledger.fold()
    return subprocess.call(
        ["git", f"--git-dir={project.store.path}", *args], env=clean_environment()
    )
