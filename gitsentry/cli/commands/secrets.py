"""The commands that audit a repository, and let findings pass."""

import json
import re
from typing import IO, NamedTuple

import click

from gitsentry.base.plain import plain
from gitsentry.base.text import plural, printable
from gitsentry.cli.options import json_option
from gitsentry.cli.output import print_json, say
from gitsentry.hosts.setup.doctor import CHECKS
from gitsentry.ops.allow import allow
from gitsentry.ops.audit import Audit, Weakness, audit
from gitsentry.ops.health import run_checks
from gitsentry.project import Project
from gitsentry.secrets.findings import Finding
from gitsentry.secrets.verdict import REMEDY

_MOST_ROWS = 50


class Section(NamedTuple):
    title: str
    columns: tuple[str, ...]
    rows: list[tuple[str, ...]]
    advice: str = ""


def sections(audit: Audit) -> list[Section]:
    health = [(h.status, h.name, f"{h.detail} {h.remedy}".strip()) for h in audit.health]
    return [
        _secrets("Secrets in the working tree", audit.secrets, REMEDY),
        _secrets("Secrets in history", audit.history, "Revoke them: every clone holds them."),
        _secrets("Secrets that an override allows", audit.allowed, ""),
        _weaknesses("Dangerous code", audit.dangerous_code),
        _weaknesses("Environment files that git does not ignore", audit.env_files),
        _weaknesses("Keys that other users can read", audit.key_permissions),
        Section("Hooks and health", ("Status", "Check", "Detail"), list(health)),
    ]


def _secrets(title: str, findings: list[Finding], advice: str) -> Section:
    rows: list[tuple[str, ...]] = [(f.place, f.rule, f.masked, f.fingerprint) for f in findings]
    return Section(title, ("Where", "Rule", "Value", "Fingerprint"), rows, advice)


def _weaknesses(title: str, found: list[Weakness]) -> Section:
    rows: list[tuple[str, ...]] = [
        (f"{w.path}:{w.line}" if w.line else w.path, w.rule, w.advice) for w in found
    ]
    return Section(title, ("Where", "Rule", "What to do"), rows)


def as_markdown(audit: Audit) -> str:
    lines = ["# Security audit", "", f"Made by gitsentry at {audit.time}."]
    for title, columns, rows, advice in sections(audit):
        lines += ["", f"## {title}", ""]
        if not rows:
            lines.append("None.")
            continue
        lines += [_row(columns), "|---" * len(columns) + "|", *map(_row, rows)]
        lines += ["", advice] if advice else []
    return "\n".join(lines) + "\n"


def _row(cells: tuple[str, ...]) -> str:
    plain = (" ".join(printable(cell).split()) for cell in cells)
    escaped = (re.sub(r"[\\`*\[\]<>|&~$]|\b_|_\b", r"\\\g<0>", cell) for cell in plain)
    return f"| {' | '.join(escaped)} |"


@click.command()
@click.option("--format", "form", type=click.Choice(["text", "markdown", "json"]))
@click.option("--markdown", is_flag=True, help="Print Markdown, as --format markdown does.")
@click.option(
    "-o",
    "--output",
    type=click.File("w", encoding="utf-8", atomic=True, lazy=True),
    help="Write the report to a file: JSON if its name ends in .json, otherwise Markdown.",
)
@click.option("--no-history", is_flag=True, help="Leave out the scan of past commits.")
@json_option
def audit_command(
    form: str | None, markdown: bool, output: IO[str] | None, no_history: bool, as_json: bool
) -> int:
    """Report secrets, dangerous code, exposed .env and key files, and the hooks' health.

    Exits 1 for a secret or an exposed file. Dangerous code and health are only reported.
    """
    project = Project.open()
    result = audit(project, run_checks(project, CHECKS), history=not no_history)
    if as_json or form == "json" or (output and not form and output.name.endswith(".json")):
        click.echo(json.dumps(plain(result)), output)
    elif markdown or form == "markdown" or output:
        click.echo(as_markdown(result), output, nl=False)
    else:
        for title, _, rows, advice in sections(result):
            say((title, "bold"), ": none" if not rows else f": {len(rows):,}")
            for first, *rest in rows[:_MOST_ROWS]:
                say("  ", (first, "cyan"), "  ", "  ".join(rest))
            if len(rows) > _MOST_ROWS:
                say(f"  and {len(rows) - _MOST_ROWS:,} more, which --markdown lists")
            if rows and advice:
                say(("  " + advice, "yellow"))
    return int(result.failed)


@click.command()
@click.argument("fingerprints", nargs=-1, metavar="[FINGERPRINT]...")
@click.option("--baseline", is_flag=True, help="Allow all that is in the tree and history today.")
@click.option("-m", "--reason", default="", help="Why, for the audit log and the allow list.")
@json_option
def allow_command(
    fingerprints: tuple[str, ...], baseline: bool, reason: str, as_json: bool
) -> None:
    """Let a finding of the secret scanner pass.

    Its fingerprint goes into .gitsentry-allow: commit that file to share the decision, and delete
    a line to take it back.
    """
    if bool(fingerprints) == baseline:
        raise click.UsageError("give fingerprints, or --baseline.")
    result = allow(Project.open(), fingerprints or None, reason=reason)
    if as_json:
        print_json(result)
    elif result.added:
        say(f"Allowed {plural(len(result.added), 'finding')}. Commit {result.file} to share this.")
    else:
        say("Already allowed." if result.already else "There is nothing to allow.")
