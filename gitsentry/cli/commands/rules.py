import os
import sys

import click

from gitsentry.base.text import one_line, plural
from gitsentry.cli.options import json_option, open_project
from gitsentry.cli.output import print_json, say
from gitsentry.cli.paths import from_root
from gitsentry.ops import orders
from gitsentry.orders import lint as linter
from gitsentry.orders.propose import as_toml


@click.group()
def command() -> None:
    """Lint instruction files such as CLAUDE.md, and enforce declared rules."""


@command.command()
@click.argument("files", nargs=-1, type=click.Path(exists=True, dir_okay=False))
@json_option
def lint(files: tuple[str, ...], as_json: bool) -> int:
    """Find bloat, contradictions, vague wording, duplicates and dead paths in instruction files.

    Without FILES, reads CLAUDE.md, AGENTS.md, .cursorrules and their kin. Exits 1 on a finding.
    """
    project = open_project()
    findings = linter.lint(project, [project.repo.relative(f) or os.path.abspath(f) for f in files])
    if as_json:
        print_json(findings)
    else:
        for path, line, kind, message in findings:
            say(f"{path}:{line}: " if line else f"{path}: ", (kind, "yellow"), f": {message}")
        say(plural(len(findings), "finding") if findings else "No findings.")
    return int(bool(findings))


@command.command()
@click.option("--staged", is_flag=True, help="Check what is staged.")
@click.option("--all", "everything", is_flag=True, help="Search every file for forbidden patterns.")
@click.option("--commits", metavar="RANGE", default="", help="Check commits, such as main..HEAD.")
@click.option("-m", "--message", help="Check this commit message too.")
@click.option("--path", metavar="FILE", help="Check a write to this file, before it is made.")
@click.option("--text", help="What would be written to --path; - reads it from stdin.")
@json_option
def check(
    staged: bool,
    everything: bool,
    commits: str,
    message: str | None,
    path: str | None,
    text: str | None,
    as_json: bool,
) -> int:
    """Check uncommitted changes against the [[rules]] in .gitsentry.toml.

    Orders given only in prose are listed as unchecked. Exits 1 when a blocking rule is broken.
    """
    if staged + everything + bool(commits) > 1:
        raise click.UsageError("give only one of --staged, --all and --commits.")
    report = orders.check_rules(
        project := open_project(),
        staged=staged,
        everything=everything,
        commits=commits,
        message=message,
        path="".join(from_root(project, [path] if path else [])),
        text=sys.stdin.buffer.read().decode("utf-8-sig", "replace") if text == "-" else text,
    )
    if as_json:
        print_json(report)
        return int(not report.ok)
    for violation in report.violations:
        blocks = violation.action == "block"
        say(("broken     ", "red") if blocks else ("warning    ", "yellow"), str(violation))
    for name in report.passed:
        say(("passed     ", "green"), name)
    for name, why in report.skipped.items():
        say(("skipped    ", "dim"), f"{name}: {why}")
    for label, sentences in (
        ("proposed   ", [proposal.source for proposal in report.proposed]),
        ("unchecked  ", report.unchecked),
    ):
        for order in sentences:
            say((label, "dim"), f"{order.path}:{order.line} {one_line(order.text)}")
    if report.proposed:
        say("Proposed rules are not checked yet: see `git sentry rules propose`.")
    elif not (report.violations or report.passed or report.skipped):
        say("No rules are declared in .gitsentry.toml, so nothing was checked.")
    return int(not report.ok)


@command.command()
@click.option("--write", is_flag=True, help="Append them to .gitsentry.toml.")
@json_option
def propose(write: bool, as_json: bool) -> None:
    """Print declared rules for those prose orders that can be checked."""
    proposals = orders.propose(open_project(), write=write)
    if as_json:
        print_json(proposals)
    elif not proposals:
        say("No further prose order can be checked by a rule.", err=True)
    else:
        say(as_toml(proposals).rstrip())
        if write:
            say(f"Added {plural(len(proposals), 'rule')} to .gitsentry.toml.", err=True)
