"""The only ways that commands print."""

import json
from typing import Any, Literal

import click

from gitsentry.base.plain import plain
from gitsentry.base.text import printable
from gitsentry.project import safe_message

Colour = Literal["red", "green", "yellow", "cyan", "dim", "bold"]


def print_json(value: Any) -> None:
    print(json.dumps(plain(value)))


def say(*parts: str | tuple[str, Colour], err: bool = False) -> None:
    """Print one line. Escapes in the text are spelled out; colour comes as (text, colour)."""
    styled = (_styled(*part) if isinstance(part, tuple) else printable(part) for part in parts)
    click.echo("".join(styled), err=err)


def answer(as_json: bool, result: Any, *parts: str | tuple[str, Colour]) -> None:
    """A result that one line tells."""
    if as_json:
        print_json(result)
    else:
        say(*parts)


def fail(message: str, code: int) -> int:
    say(f"git sentry: {safe_message(message)}", err=True)
    return code


def _styled(text: str, colour: Colour) -> str:
    if colour in ("dim", "bold"):
        return click.style(printable(text), dim=colour == "dim", bold=colour == "bold")
    return click.style(printable(text), fg=colour)
