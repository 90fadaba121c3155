"""A secret as it is reported, and what lets one pass."""

import os
from collections.abc import Iterable
from functools import cached_property
from typing import Literal, NamedTuple

from gitsentry.base import disk
from gitsentry.base.patterns import matches
from gitsentry.detect.content import Read, Secret, secrets_in
from gitsentry.detect.settings import IGNORE
from gitsentry.project import Project

ALLOW_FILE = ".gitsentry-allow"
MESSAGE = "(commit message)"
MOST_IN_A_FILE = 1000

Override = Literal["", "comment", "fingerprint", "path"]


class Finding(NamedTuple):
    """Never holds the secret itself."""

    path: str
    line: int
    rule: str
    fingerprint: str  # of the path and the secret, so it outlasts edits around it
    masked: str
    commit: str = ""
    allowed: Override = ""

    @property
    def place(self) -> str:
        return f"{self.path}:{self.line}" + (f" in {self.commit[:10]}" if self.commit else "")


def blocking(findings: Iterable[Finding]) -> list[Finding]:
    return [finding for finding in findings if not finding.allowed]


def fingerprint(path: str, value: str) -> str:
    from hashlib import sha256

    return sha256(f"{path}\0{value}".encode("utf-8", "surrogatepass")).hexdigest()[:16]


def mask(value: str) -> str:
    """Enough to find a token by, and nothing of a password."""
    shown = (
        value[:4] if len(value) >= 20 and value[:4].isascii() and value[:4].isprintable() else ""
    )
    return shown + "*" * 8


def listed_fingerprints(text: str) -> set[str]:
    """Those in the text of an allow file."""
    return {
        word.lower() for line in text.splitlines() for word in line.partition("#")[0].split()[:1]
    }


class Policy:
    """One project's own rules and overrides. Overrides are read only once there is a finding."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self.rules = project.secret_rules(env_files=False)

    @cached_property
    def fingerprints(self) -> set[str]:
        if self._project.is_global:
            return set()
        path = os.path.join(self._project.repo.root, ALLOW_FILE)
        return listed_fingerprints(disk.read_text(path)) if os.path.isfile(path) else set()

    @cached_property
    def _ignored(self) -> tuple[str, ...]:
        return self._project.settings.get(IGNORE)

    def ignores(self, path: str) -> bool:
        return path != MESSAGE and matches(self._ignored, path)

    def scan(self, read: Read, hint: str, path: str, commit: str = "") -> list[Finding]:
        """`hint` is a name that tells the kind of content; `path` is the one to report."""
        return self.judge(secrets_in(read, hint, self.rules), path, commit)

    def judge(self, secrets: Iterable[Secret], path: str, commit: str = "") -> list[Finding]:
        """The findings in one file. Past a limit, more of them would tell nobody anything."""
        findings: list[Finding] = []
        passed = blocked = 0
        for secret in secrets:
            mark = fingerprint(path, secret.value)
            allowed: Override = ""
            if secret.commented:
                allowed = "comment"
            elif mark in self.fingerprints:
                allowed = "fingerprint"
            elif self.ignores(path):
                allowed = "path"
            passed, blocked = passed + bool(allowed), blocked + (not allowed)
            if not allowed or passed <= MOST_IN_A_FILE:
                shown = mask(secret.value)
                findings.append(
                    Finding(path, secret.line, secret.rule, mark, shown, commit, allowed)
                )
            if blocked == MOST_IN_A_FILE or (allowed == "path" and passed >= MOST_IN_A_FILE):
                break
        return findings
