"""The reference of commands and settings, written from their definitions."""

from collections.abc import Iterator
from inspect import cleandoc
from typing import NamedTuple

import click

from gitsentry.cli.main import cli
from gitsentry.cli.registry import TOPICS
from gitsentry.ops.settings import all_settings

_EXITS = (
    "The exit status is 0 for success, 1 when a command found something or refused, and 2 for an "
    "error. With --json, standard output holds only JSON. Nothing prompts without a terminal."
)
_SOURCES = (
    "A setting comes from the environment (risk.action is GITSENTRY_RISK_ACTION), else from git "
    "config under sentry, else from the committed .gitsentry.toml. That file cannot hold one "
    "marked personal, since a cloned repository is not trusted."
)


class Entry(NamedTuple):
    name: str
    usage: str
    paragraphs: list[str]
    options: list[tuple[str, str]]


def markdown() -> Iterator[str]:
    yield from ("# Commands and settings", "", "Written by `git sentry manual --markdown`.", "")
    yield from (_EXITS, "")
    for title, entries in _topics():
        yield from (f"## {title}", "")
        for entry in entries:
            yield from (f"### {entry.name}", "", "```", entry.usage, "```", "")
            yield from (f"{paragraph}\n".replace("<", "&lt;") for paragraph in entry.paragraphs)
            if entry.options:
                yield from ("| Option | Effect |", "|---|---|")
                yield from (_row(f"`{option}`", effect) for option, effect in entry.options)
                yield ""
    yield from ("## Settings", "", _SOURCES, "", "| Key | Default | Meaning |", "|---|---|---|")
    for key, default, meaning in _settings():
        yield _row(f"`{key}`", default and f"`{default}`", meaning)


def roff() -> Iterator[str]:
    yield from ('.TH GIT\\-SENTRY 1 "" gitsentry "Git Manual"', ".nh", ".ad l")
    yield from (".SH NAME", _roff(f"git-sentry - {cli.help}"))
    yield from (".SH SYNOPSIS", ".B git sentry", "COMMAND [ARGS]...")
    yield from (".SH DESCRIPTION", _roff(_EXITS))
    for title, entries in _topics():
        yield f".SH {_roff(title.upper())}"
        for entry in entries:
            yield f".SS {_roff(entry.usage)}"
            for paragraph in entry.paragraphs:
                yield from (".PP", _roff(paragraph))
            for option, effect in entry.options:
                yield from (".TP", f".B {_roff(option)}", _roff(effect))
    yield from (".SH SETTINGS", _roff(_SOURCES))
    for key, default, meaning in _settings():
        yield from (".TP", f".B {_roff(f'{key} = {default}' if default else key)}", _roff(meaning))


def _topics() -> Iterator[tuple[str, list[Entry]]]:
    root = click.Context(cli, info_name="git sentry", help_option_names=[])
    for title, names in TOPICS.items():
        yield title, [entry for name in names for entry in _entries(root, name)]


def _entries(parent: click.Context, name: str) -> Iterator[Entry]:
    assert isinstance(parent.command, click.Group)
    command = parent.command.get_command(parent, name)
    if command is None or command.hidden:
        return
    context = click.Context(command, parent, name)
    path = f"{parent.obj or ''} {name}".strip()
    context.obj = path
    options = (p.get_help_record(context) for p in command.params if isinstance(p, click.Option))
    yield Entry(
        path,
        " ".join(["git sentry", path, *command.collect_usage_pieces(context)]),
        [" ".join(p.replace("\b", "").split()) for p in cleandoc(command.help or "").split("\n\n")],
        [option for option in options if option],
    )
    if isinstance(command, click.Group):
        for child in command.list_commands(context):
            yield from _entries(context, child)


def _settings() -> Iterator[tuple[str, str, str]]:
    for key, setting in all_settings().items():
        default = "" if setting.default in (None, (), {}) else setting.spell(setting.default)
        yield key, default, setting.help + " Personal." * (not setting.shared)


def _row(*cells: str) -> str:
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


def _roff(text: str) -> str:
    for special, escape in (("\\", "\\e"), ("-", "\\-"), ('"', "\\(dq"), ("`", "\\(ga")):
        text = text.replace(special, escape)
    return "\\&" + text if text.startswith((".", "'")) else text
