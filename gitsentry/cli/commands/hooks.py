"""What hosts call. A real call is dispatched in `__main__`, before click is loaded."""

import click

from gitsentry.hosts import agent_hook, statusline


@click.command()
@click.argument("host")
@click.option(
    "--from",
    "origin",
    metavar="NAME",
    help="Which registration calls, so that a host with several runs each event once.",
)
def hook_command(host: str, origin: str | None) -> int:
    """Answer one event of an agent host, read as JSON from stdin.

    HOST is claude, codex, gemini, cursor, copilot, vscode or opencode. `init` registers this
    command with each of them. It never exits 2 and never answers "allow".
    """
    return agent_hook.run(host, ["--from", origin] if origin else [])


@click.command()
def statusline_command() -> int:
    """Print context, cost and the last save point on one line, for Claude Code's status bar."""
    return statusline.run()
