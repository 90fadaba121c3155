import click

from gitsentry.base import disk
from gitsentry.base.shipped import shipped


@click.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
def command(shell: str) -> None:
    """Print the script that completes commands in a shell.

    Put `eval "$(git sentry completion bash)"` in ~/.bashrc, the same for zsh in ~/.zshrc, or
    `git sentry completion fish | source` in config.fish.
    """
    print(disk.read_bytes(shipped("templates", "completion", shell)).decode(), end="")
