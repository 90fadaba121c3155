import sys

import click

from gitsentry.base.text import plural
from gitsentry.cli.options import json_option
from gitsentry.cli.output import print_json, say
from gitsentry.ops.scan import scan, scan_offered
from gitsentry.project import Project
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
    paths += ("-",) if stdin else ()
    if bool(paths) + staged + (history is not None) > 1:
        raise click.UsageError("give only one of PATH, --staged and --history.")
    project, named = Project.anywhere(), [path for path in paths if path != "-"]
    if offered and not staged and history is None:
        findings = scan_offered(project, paths)
    else:
        stream = sys.stdin.buffer.read if "-" in paths else None
        findings = scan(
            project, named, stream=stream, staged=staged, history=history, allowed=allowed
        )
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
