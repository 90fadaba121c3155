"""The commands that judge a call, and let one through."""

import os
import sys

import click

from gitsentry.base.text import one_line
from gitsentry.cli.options import json_option
from gitsentry.cli.output import Colour, print_json, say
from gitsentry.cli.paths import open_covering
from gitsentry.guard.evaluate import evaluate
from gitsentry.hosts.approvals import approve, pending
from gitsentry.ops.risk import risk as score
from gitsentry.project import Project

_MEANING = {
    "allow": "It changes nothing, so it goes ahead.",
    "save": "It goes ahead after a save point.",
    "ask": "The user is asked first.",
    "deny": "It is refused.",
}


@click.command()
@click.option("--command", "shell", metavar="TEXT", help="A shell command; - reads it from stdin.")
@click.option("--staged", is_flag=True, help="The staged changes.")
@click.option("--task", metavar="TEXT", help="A description of work to be done.")
@click.option("--powershell", is_flag=True, help="Read the command as PowerShell.")
@click.option("--agent", default="", metavar="NAME", help="Apply this agent's permissions too.")
@click.option(
    "--fail-at", type=click.IntRange(0, 10), metavar="SCORE", help="Exit 1 from this score on."
)
@json_option
def risk_command(
    shell: str | None,
    staged: bool,
    task: str | None,
    powershell: bool,
    agent: str,
    fail_at: int | None,
    as_json: bool,
) -> int:
    """Score a command, the staged changes or a task from 0 to 10. Nothing is run."""
    if (shell is not None) + staged + (task is not None) != 1:
        raise click.UsageError("give one of --command, --staged and --task.")
    text = sys.stdin.read() if shell == "-" else shell
    dialect = "powershell" if powershell else "posix"
    risk = score(open_covering(), text, task, cwd=os.getcwd(), dialect=dialect, agent=agent)
    if as_json:
        print_json(risk)
    else:
        colour: Colour = "red" if risk.score >= 8 else "yellow" if risk.score >= 4 else "green"
        say((f"Risk {risk.score} of 10", colour), ", destructive." if risk.destructive else ".")
        for reason in risk.reasons:
            say(f"  - {reason}")
        if shell is not None:
            say(_MEANING[risk.action])
        if risk.safety_branch:
            say("A safety branch is pinned first.")
        for number, step in enumerate(risk.split, 1):
            say("Smaller steps:\n" if number == 1 else "", f"  {number}. {step}")
    return int(fail_at is not None and risk.score >= fail_at)


@click.command()
@click.argument("code", required=False)
@json_option
def approve_command(code: str | None, as_json: bool) -> None:
    """Let a call through once, on a host that cannot ask you itself.

    CODE is in the refusal. Without it, the calls that wait are listed. An approval holds for an
    hour, for the same call in the same folder.
    """
    project = Project.covering()
    requests = [approve(project, code)] if code else pending(project)
    if as_json:
        print_json(requests[0] if code else requests)
    elif code:
        say(f"Approved once: {requests[0].call}\nTell the agent to try again.")
    elif not requests:
        say("No call is waiting.")
    else:
        for request in requests:
            say((request.code, "yellow"), f" {request.host} in {request.cwd}: {request.call}")
            say((f"  {request.reason}", "dim"))


@click.command()
@click.argument("files", nargs=-1, type=click.Path(exists=True, dir_okay=False))
@click.option("--no-built-in", is_flag=True, help="Leave out the rule packs' own examples.")
@json_option
def eval_command(files: tuple[str, ...], no_built_in: bool, as_json: bool) -> int:
    """Judge example commands under the active policy, and report the misses.

    Your own cases come from FILES, or from .gitsentry-cases.toml. No command is run.
    """
    result = evaluate(open_covering(), files, built_in=not no_built_in)
    if as_json:
        print_json(result)
    else:
        for miss in result.misses:
            kind = "destructive" if miss.got.destructive else "not destructive"
            say(("miss  ", "red"), one_line(miss.command), (f"  ({miss.source})", "dim"))
            say(
                f"      expected {miss.expect}, got {miss.got.action} ({kind}): ",
                "; ".join(miss.got.reasons) or "read-only",
            )
        say(f"{result.passed:,} of {result.cases:,} cases pass.")
    return int(bool(result.misses))
