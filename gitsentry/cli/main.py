"""Finding the command that the arguments name."""

import os
from importlib import import_module

import click

from gitsentry.cli import commands
from gitsentry.cli.output import fail
from gitsentry.cli.topics import TOPICS


class Commands(click.Group):
    """Loads only the command that is run."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        files = os.listdir(commands.__path__[0])
        return sorted(f[:-3].replace("_", "-") for f in files if f.endswith(".py") and f[0] != "_")

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        module = import_module(f"{commands.__name__}.{cmd_name.replace('-', '_')}")
        command: click.Command = module.command
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, names in TOPICS.items():
            found = ((name, self.get_command(ctx, name)) for name in names)
            rows = [(f"{name:<11}", c.get_short_help_str(200)) for name, c in found if c]
            with formatter.section(title):
                formatter.write_dl(rows)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        names = self.list_commands(ctx)
        if args[0] not in names and not args[0].startswith("-") and not ctx.resilient_parsing:
            from difflib import get_close_matches

            guess = "".join(f" Did you mean `{n}`?" for n in get_close_matches(args[0], names, 1))
            ctx.fail(f"there is no command {args[0]!r}.{guess}")
        return super().resolve_command(ctx, args)


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="git-sentry", message="git-sentry %(version)s")
def cli() -> None:
    """Save points, secret blocking and memory for coding agents, from inside git."""


def run() -> int:
    try:
        code = cli.main(
            prog_name="git sentry", complete_var="_GIT_SENTRY_COMPLETE", standalone_mode=False
        )
    except click.exceptions.NoArgsIsHelpError as error:
        click.echo(error.format_message())
        return 0
    except click.ClickException as error:
        context = getattr(error, "ctx", None)
        hint = f" See `{context.command_path} -h`." if context else ""
        return fail(error.format_message() + hint, 2)
    except click.Abort:
        return 130
    return code if isinstance(code, int) else 0
