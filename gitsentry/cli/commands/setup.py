"""The commands that install, check and remove the hooks."""

import click

from gitsentry.base.text import some
from gitsentry.cli.options import json_option, open_project
from gitsentry.cli.output import Colour, print_json, say
from gitsentry.hosts.setup.doctor import diagnose
from gitsentry.hosts.setup.hosts import HOSTS
from gitsentry.hosts.setup.install import init, uninstall
from gitsentry.project import Project


@click.command()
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
def init_command(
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


_COLOURS: dict[str, Colour] = {"ok": "green", "warn": "yellow", "fail": "red"}


@click.command()
@click.option("--fix", is_flag=True, help="Repair what can be repaired, then check again.")
@click.option("--global", "user_wide", is_flag=True, help="Check what `init --global` installed.")
@json_option
def doctor_command(fix: bool, user_wide: bool, as_json: bool) -> int:
    """Prove that each hook fires, and check every feature. Exits 1 if a check fails."""
    project = Project.user_wide(lenient=True) if user_wide else Project.open(lenient=True)
    diagnosis = diagnose(project, fix=fix)
    if as_json:
        print_json(diagnosis)
        return int(not diagnosis.ok)
    for check in diagnosis.checks:
        fixed = " (fixed)" if check.name in diagnosis.fixed else ""
        say((f"{check.status:<5}", _COLOURS[check.status]), f"{check.name}: {check.detail}{fixed}")
        if check.remedy and check.status != "ok":
            say(f"     {check.remedy}")
    if not diagnosis.checks:
        say("Nothing is installed.")
    return int(not diagnosis.ok)


@click.command()
@click.option("--global", "user_wide", is_flag=True, help="Reverse `init --global`.")
@json_option
def uninstall_command(user_wide: bool, as_json: bool) -> int:
    """Remove what `init` installed. Save points and memory stay."""
    removal = uninstall(
        Project.user_wide(lenient=True) if user_wide else Project.open(lenient=True)
    )
    if as_json:
        print_json(removal)
        return int(bool(removal.problems))
    if removal.git_hooks:
        say("Removed the git hooks.")
    for name in removal.changed:
        say(f"Removed gitsentry from {name}")
    if removal.git_hooks or removal.changed:
        say(f"The data stays in {removal.data}")
    elif not removal.problems:
        say("Nothing was installed.")
    for problem in removal.problems:
        say((problem, "yellow"), err=True)
    return int(bool(removal.problems))
