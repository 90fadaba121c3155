"""Printing what the secret scanner found. `scan --staged` needs nothing else, not even click."""

import json

from gitsentry.plain import plain
from gitsentry.project import Project
from gitsentry.secrets.findings import Finding, blocking
from gitsentry.secrets.scan import scan_staged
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


def quick_scan(options: list[str]) -> int | None:
    """The status of `scan --staged [--json]`. None leaves it, errors included, to the CLI."""
    if sorted(options) not in (["--staged"], ["--json", "--staged"]):
        return None
    try:
        return show(scan_staged(Project.open()), "--json" in options)
    except Exception:
        return None
