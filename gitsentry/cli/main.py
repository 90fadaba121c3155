"""Finding the command that the arguments name."""

from collections.abc import Iterable, Mapping
from importlib import import_module

import click

from gitsentry.cli.registry import COMMANDS, EVERYDAY


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return load(cmd_name) if cmd_name in COMMANDS else None

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        write_topics(formatter, EVERYDAY)
        formatter.write_paragraph()
        formatter.write_text("`git sentry help -a` lists every command.")

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in COMMANDS and not args[0].startswith("-") and not ctx.resilient_parsing:
            from difflib import get_close_matches

            guess = "".join(
                f" Did you mean `{n}`?" for n in get_close_matches(args[0], COMMANDS, 1)
            )
            ctx.fail(f"there is no command {args[0]!r}.{guess}")
        return super().resolve_command(ctx, args)


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="git-sentry", message="git-sentry %(version)s")
def cli() -> None:
    """Save points, secret blocking and memory for coding agents, from inside git."""


def load(name: str) -> click.Command:
    module, _, function = COMMANDS[name].partition(":")
    command: click.Command = getattr(import_module(module), function or "command")
    return command


def write_topics(formatter: click.HelpFormatter, topics: Mapping[str, Iterable[str]]) -> None:
    for title, names in topics.items():
        with formatter.section(title):
            formatter.write_dl([(f"{n:<11}", load(n).get_short_help_str(200)) for n in names])
