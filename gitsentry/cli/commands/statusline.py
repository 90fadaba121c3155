import click

from gitsentry.hosts.statusline import run


@click.command()
def command() -> int:
    """Print context, cost and the last save point on one line, for Claude Code's status bar."""
    return run()
