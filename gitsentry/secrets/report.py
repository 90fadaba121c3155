"""An audit as tables, for the terminal and for Markdown."""

import re
from typing import NamedTuple

from gitsentry.base.text import printable
from gitsentry.secrets.audit import Audit, Weakness
from gitsentry.secrets.findings import Finding
from gitsentry.secrets.verdict import REMEDY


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
