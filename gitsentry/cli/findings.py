"""Printing what the secret scanner found. A plain `scan` needs nothing else, not even click."""

from gitsentry.base.text import plural
from gitsentry.cli.output import print_json, say
from gitsentry.project import Project
from gitsentry.secrets.findings import Finding, blocking
from gitsentry.secrets.scan import scan_paths, scan_staged


def show(findings: list[Finding], as_json: bool) -> int:
    """Returns the exit status."""
    blocked = blocking(findings)
    if as_json:
        print_json(findings)
    elif not findings:
        say("No secrets found.")
    else:
        from gitsentry.secrets.verdict import OVERRIDES, REMEDY, describe

        lines = [describe(f) + f"  allowed by {f.allowed}" * bool(f.allowed) for f in findings]
        lines += [f"Found {plural(len(blocked), 'secret')}. {REMEDY}", OVERRIDES] * bool(blocked)
        say("\n".join(lines))
    return int(bool(blocked))


def scan_plainly(words: list[str], as_json: bool) -> int:
    """`scan --staged` or `scan PATH...`, with no other option."""
    if words == ["--staged"]:
        return show(scan_staged(Project.open()), as_json)
    return show(scan_paths(Project.anywhere(), words), as_json)
