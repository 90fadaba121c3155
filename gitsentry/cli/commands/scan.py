import sys

import click

from gitsentry.base.text import plural
from gitsentry.cli.options import json_option
from gitsentry.cli.output import print_json, say
from gitsentry.project import Project
from gitsentry.secrets import scan
from gitsentry.secrets.findings import Finding, blocking
from gitsentry.secrets.sarif import as_sarif
from gitsentry.secrets.verdict import OVERRIDES, REMEDY, describe


@click.command()
@click.argument("paths", nargs=-1, metavar="[PATH]...")
@click.option("--staged", is_flag=True, help="Scan what a commit would add.")
@click.option(
    "--history",
    metavar="[RANGE]",
    is_flag=False,
    flag_value="",
    help="Scan commits and their messages: those of every ref, or a range such as main..HEAD.",
)
@click.option("--stdin", is_flag=True, help="Scan standard input, as the PATH - does.")
@click.option(
    "--pre-commit", "offered", is_flag=True, help="Of a staged PATH, scan only what it adds."
)
@click.option("--allowed", is_flag=True, help="Also list what an override lets pass.")
@click.option("--format", "form", type=click.Choice(["text", "json", "sarif"]), default="text")
@click.option("--sarif", is_flag=True, help="Print SARIF 2.1.0, as --format sarif does.")
@json_option
def command(
    paths: tuple[str, ...],
    staged: bool,
    history: str | None,
    stdin: bool,
    offered: bool,
    allowed: bool,
    form: str,
    sarif: bool,
    as_json: bool,
) -> int:
    """Look for secrets in files and folders; by default, in the working tree.

    In a folder of the repository, files that git ignores are left out. Exits 1 if it finds any.
    """
    paths += ("-",) * stdin
    if bool(paths) + staged + (history is not None) > 1:
        raise click.UsageError("give only one of PATH, --staged and --history.")
    if staged:
        findings = scan.scan_staged(Project.open(), allowed=allowed)
    elif history is not None:
        findings = scan.scan_history(Project.open(), history, allowed=allowed)
    elif offered:
        findings = scan.scan_offered(Project.open(), paths)
    else:
        findings = _in_paths(paths, allowed)
    if sarif or form == "sarif":
        print_json(as_sarif(findings))
    elif as_json or form == "json":
        print_json(findings)
    else:
        _show(findings)
    return int(bool(blocking(findings)))


def _show(findings: list[Finding]) -> None:
    for finding in findings:
        say(describe(finding), f"  allowed by {finding.allowed}" if finding.allowed else "")
    if blocked := blocking(findings):
        say(f"Found {plural(len(blocked), 'secret')}. {REMEDY}\n{OVERRIDES}")
    elif not findings:
        say("No secrets found.")


def _in_paths(paths: tuple[str, ...], allowed: bool) -> list[Finding]:
    project = Project.anywhere()
    named = [path for path in paths if path != "-"]
    findings = scan.scan_paths(project, named, allowed=allowed) if named or not paths else []
    if "-" in paths:
        findings += scan.scan_stream(project, sys.stdin.buffer.read, "(stdin)", allowed=allowed)
    return findings
