"""The options that commands share, and the project that they choose."""

import click

from gitsentry.cli.output import say
from gitsentry.project import Project
from gitsentry.savepoints.points import restore_fault

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON and nothing else.")
global_option = click.option(
    "--global", "user_wide", is_flag=True, help="Use the user-wide brain, not this repository's."
)


def open_project(user_wide: bool = False) -> Project:
    return Project.user_wide() if user_wide else Project.open()


def open_covering(*, lenient: bool = False) -> Project:
    """The project whose save points hold the current folder. Tells of a restore that was killed.

    Saving and restoring are `lenient`: a broken policy file may be just what is to be undone.
    """
    project = Project.covering(lenient=lenient)
    project.store.settle()
    if fault := project.faults().get(restore_fault(project)):
        say((fault["message"], "yellow"), err=True)

    @click.get_current_context().call_on_close
    def tell_problems() -> None:
        for problem in project.settings.problems:
            say((problem, "yellow"), err=True)

    return project
