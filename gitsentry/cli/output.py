"""What commands share: their common options and the only ways they print."""

import json
from typing import Any, Literal

import click

from gitsentry.plain import plain
from gitsentry.project import Project
from gitsentry.text import printable

Colour = Literal["red", "green", "yellow", "cyan", "dim", "bold"]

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
    from gitsentry.savepoints.points import restore_fault

    def warn() -> None:
        for problem in project.settings.problems:
            say((problem, "yellow"), err=True)

    project = Project.covering(lenient=lenient)
    click.get_current_context().call_on_close(warn)
    if fault := project.faults().get(restore_fault(project)):
        say((fault["message"], "yellow"), err=True)
    return project


def print_json(value: Any) -> None:
    print(json.dumps(plain(value)))


def say(*parts: str | tuple[str, Colour], err: bool = False) -> None:
    """Print one line. Escapes in the text are spelled out; colour comes as (text, colour)."""
    click.echo(
        "".join(_styled(*p) if isinstance(p, tuple) else printable(p) for p in parts), err=err
    )


def _styled(text: str, colour: Colour) -> str:
    if colour in ("dim", "bold"):
        return click.style(printable(text), dim=colour == "dim", bold=colour == "bold")
    return click.style(printable(text), fg=colour)
