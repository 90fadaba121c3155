"""Printing what the secret scanner found. A plain `scan` needs nothing else, not even click."""

import json
import os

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


def quick_scan(words: list[str]) -> int | None:
    """The status of `scan [--json] [--staged | PATH...]`. None leaves it to the CLI.

    That goes for errors too: the CLI meets them again, and reports them.
    """
    given = [word for word in words if word != "--json"]
    # A pipe cannot be read a second time.
    on_disk = all(w[:1] != "-" and (os.path.isdir(w) or os.path.isfile(w)) for w in given)
    if given != ["--staged"] and not on_disk:
        return None
    try:
        findings = scan_paths(project_here(), given) if on_disk else scan_staged(Project.open())
        return show(findings, "--json" in words)
    except KeyboardInterrupt:
        return 130
    except Exception:
        return None
