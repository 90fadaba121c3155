"""The only ways that commands print."""

import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Literal

from gitsentry.plain import plain
from gitsentry.project import Project, redact
from gitsentry.text import printable

Colour = Literal["red", "green", "yellow", "cyan", "dim", "bold"]


@contextmanager
def covering(*, lenient: bool = False) -> Iterator[Project]:
    """The project whose save points hold the current folder. Tells of a restore that was killed.

    Saving and restoring are `lenient`: a broken policy file may be just what is to be undone.
    """
    from gitsentry.savepoints.points import restore_fault

    project = Project.covering(lenient=lenient)
    project.store.settle()
    if fault := project.faults().get(restore_fault(project)):
        say((fault["message"], "yellow"), err=True)
    try:
        yield project
    finally:
        for problem in project.settings.problems:
            say((problem, "yellow"), err=True)


def print_json(value: Any) -> None:
    print(json.dumps(plain(value)))


def say(*parts: str | tuple[str, Colour], err: bool = False) -> None:
    """Print one line. Escapes in the text are spelled out; colour comes as (text, colour)."""
    stream = sys.stderr if err else sys.stdout
    if stream.isatty():
        import click

        styled = (_styled(*p) if isinstance(p, tuple) else printable(p) for p in parts)
        click.echo("".join(styled), err=err)
    else:
        texts = (printable(p[0] if isinstance(p, tuple) else p) for p in parts)
        print("".join(texts), file=stream, flush=True)


def fail(message: str, code: int) -> int:
    say(f"git sentry: {redact(message)}", err=True)
    return code


def _styled(text: str, colour: Colour) -> str:
    import click

    if colour in ("dim", "bold"):
        return click.style(printable(text), dim=colour == "dim", bold=colour == "bold")
    return click.style(printable(text), fg=colour)
