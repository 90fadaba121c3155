"""The options that commands share, and the project that they choose."""

import click

from gitsentry.project import Project

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON and nothing else.")
global_option = click.option(
    "--global", "user_wide", is_flag=True, help="Use the user-wide brain, not this repository's."
)


def open_project(user_wide: bool = False) -> Project:
    return Project.user_wide() if user_wide else Project.open()
