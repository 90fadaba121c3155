"""The commands that explain the others."""

import click

from gitsentry.base import disk
from gitsentry.base.shipped import shipped
from gitsentry.cli import reference
from gitsentry.cli.main import cli, write_topics
from gitsentry.cli.registry import TOPICS


@click.command()
@click.argument("words", nargs=-1, metavar="[COMMAND]...")
@click.option("-a", "--all", "everything", is_flag=True, help="List every command, by topic.")
@click.pass_context
def help_command(context: click.Context, words: tuple[str, ...], everything: bool) -> None:
    """Explain a command, or list them all."""
    if not everything:
        cli.main([*words, "-h"], "git sentry", standalone_mode=False)
        return
    formatter = context.make_formatter()
    write_topics(formatter, TOPICS)
    click.echo(formatter.getvalue(), nl=False)


@click.command()
@click.option("--markdown", is_flag=True, help="Print Markdown instead.")
def manual_command(markdown: bool) -> None:
    """Print the man page.

    `git sentry --help` shows it where man can find it. If your installer left it out, save it
    as ~/.local/share/man/man1/git-sentry.1.
    """
    print(*(reference.markdown() if markdown else reference.roff()), sep="\n")


@click.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
def completion_command(shell: str) -> None:
    """Print the script that completes commands in a shell.

    Put `eval "$(git sentry completion bash)"` in ~/.bashrc, the same for zsh in ~/.zshrc, or
    `git sentry completion fish | source` in config.fish.
    """
    print(disk.read_bytes(shipped("templates", "completion", shell)).decode(), end="")
