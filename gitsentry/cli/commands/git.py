import subprocess

import click

from gitsentry.cli.options import global_option, open_project
from gitsentry.git.process import clean_environment


@click.command(context_settings={"ignore_unknown_options": True, "allow_interspersed_args": False})
@global_option
@click.argument("args", nargs=-1, required=True, type=click.UNPROCESSED)
def command(user_wide: bool, args: tuple[str, ...]) -> int:
    """Run stock git on the private store, as in `git sentry git log brain`.

    A save point's id is a commit there: `git sentry git show ID:PATH` prints one saved file.
    """
    project = open_project(user_wide)
    project.ledger.fold()
    return subprocess.call(
        ["git", f"--git-dir={project.store.path}", *args], env=clean_environment()
    )
