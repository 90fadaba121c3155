"""Letting findings pass: one by its fingerprint, or all that exist today."""

import os
import re
from collections.abc import Sequence
from typing import NamedTuple

from gitsentry.base import disk
from gitsentry.base.errors import SentryError
from gitsentry.base.text import one_line, plural, printable
from gitsentry.brain.record import Record
from gitsentry.ops.scan import scan
from gitsentry.project import Project, current_session
from gitsentry.secrets.findings import ALLOW_FILE, listed_fingerprints

_HEADER = "# gitsentry allow list, format 1: a fingerprint on each line.\n"


class Allowed(NamedTuple):
    added: list[str]
    already: list[str]
    file: str = ALLOW_FILE


def allow(project: Project, fingerprints: Sequence[str] | None, *, reason: str = "") -> Allowed:
    """With None, a baseline: every finding in the working tree, the index and history."""
    wanted = [fingerprint.strip().lower() for fingerprint in fingerprints or ()]
    if not all(re.fullmatch(r"[0-9a-f]{16}", fingerprint) for fingerprint in wanted):
        raise SentryError(
            "a fingerprint is 16 hexadecimal digits", "Copy it from `git sentry scan`."
        )
    verb, notes = "Allowed", dict.fromkeys(wanted, project.redact(reason))
    if fingerprints is None:
        findings = (*scan(project), *scan(project, staged=True), *scan(project, history=""))
        verb = "Took a baseline of"
        notes = {f.fingerprint: project.redact(f"{f.rule} in {f.path}") for f in findings}
    path = os.path.join(project.repo.root, ALLOW_FILE)
    if os.path.islink(path):
        raise SentryError(f"{ALLOW_FILE} is a symbolic link", "Replace it with a file.")
    with disk.locked(project.path("state", "allow.lock")):
        text = disk.read_text(path) if os.path.exists(path) else _HEADER
        known = listed_fingerprints(text)
        added = [fingerprint for fingerprint in notes if fingerprint not in known]
        if added:
            summary = f"{verb} {plural(len(added), 'secret finding')}"
            summary += f": {reason}" if reason else ""
            data = {"source": "secrets", "action": "allow", "count": len(added)}
            audit = Record(
                "override", summary, session=current_session(), author=project.user_name()
            )
            # The first digits tell which line it is, and are too few to guess a password from.
            starts = [fingerprint[:4] for fingerprint in added[:100]]
            project.ledger.append(audit._replace(tags=("secret",), data=data | {"starts": starts}))
            lines = [text.rstrip("\n"), *(_line(mark, notes[mark]) for mark in added)]
            disk.write_atomic(path, "\n".join((*lines, "")).lstrip("\n").encode(), mode=0o666)
    return Allowed(added, [fingerprint for fingerprint in notes if fingerprint in known])


def _line(fingerprint: str, note: str) -> str:
    return f"{fingerprint}  # {printable(one_line(note, 200))}" if note else fingerprint
