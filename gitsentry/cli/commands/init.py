"""`git sentry init`."""

import click

from gitsentry.base.text import some
from gitsentry.cli.options import json_option, open_project
from gitsentry.cli.output import print_json, say
from gitsentry.hosts.setup.hosts import HOSTS
from gitsentry.hosts.setup.install import init


@click.command("init")
@click.option(
    "--agent",
    "agents",
    multiple=True,
    metavar="NAME",
    help="claude, codex, gemini, cursor, copilot, vscode, opencode, claude-desktop, antigravity "
    "or all. May be repeated. Without it, Claude Code is set up if it is found.",
)
@click.option(
    "--level",
    type=click.IntRange(1, 5),
    help="From 1 (save points) to 5 (everything, the default).",
)
@click.option("--shared", is_flag=True, help="Write the agent files that a team commits.")
@click.option("--global", "user_wide", is_flag=True, help="Set up the agents for every repository.")
@json_option
def command(
    agents: tuple[str, ...], level: int | None, shared: bool, user_wide: bool, as_json: bool
) -> int:
    """Install the git hooks and agent hooks, and take a first save point.

    Existing hooks and settings are kept, and it is safe to run again. Exits 1 if a file had to
    be left alone.
    """
    names = [name.strip().lower() for agent in agents for name in agent.split(",")]
    setup = init(open_project(user_wide), names, level=level, shared=shared)
    if as_json:
        print_json(setup)
        return int(bool(setup.problems))
    titles = ", ".join(HOSTS[name].title for name in setup.agents)
    for label, value in (
        ("Git hooks", ", ".join(setup.git_hooks)),
        ("Agents", titles or "none found; add one with `git sentry init --agent NAME`"),
        ("Wrote", some(setup.changed, 12)),
        ("Level", str(setup.level)),
        ("Save point", setup.savepoint),
    ):
        if value:
            say((f"{label:<11}", "bold"), value)
    for note in setup.notes:
        say(note)
    for problem in setup.problems:
        say((problem, "yellow"), err=True)
    return int(bool(setup.problems))
