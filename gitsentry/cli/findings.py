"""Printing what the secret scanner found. A plain `scan` needs nothing else, not even click."""

import json

from gitsentry.errors import NotARepository
from gitsentry.plain import plain
from gitsentry.project import Project
from gitsentry.secrets.findings import Finding, blocking
from gitsentry.secrets.scan import scan_paths, scan_staged
from gitsentry.text import plural, printable


def show(findings: list[Finding], as_json: bool) -> int:
    """Returns the exit status."""
    blocked = blocking(findings)
    if as_json:
        print(json.dumps(plain(findings)))
    elif not findings:
        print("No secrets found.")
    else:
        from gitsentry.secrets.verdict import OVERRIDES, REMEDY, describe

        lines = [describe(f) + f"  allowed by {f.allowed}" * bool(f.allowed) for f in findings]
        lines += [f"Found {plural(len(blocked), 'secret')}. {REMEDY}", OVERRIDES] * bool(blocked)
        print(printable("\n".join(lines)))
    return int(bool(blocked))


def project_here() -> Project:
    """Files can be scanned outside a repository too."""
    try:
        return Project.open()
    except NotARepository:
        return Project.user_wide()


def scan_plainly(words: list[str], as_json: bool) -> int:
    """`scan --staged` or `scan PATH...`, with no other option."""
    if words == ["--staged"]:
        return show(scan_staged(Project.open()), as_json)
    return show(scan_paths(project_here(), words), as_json)
