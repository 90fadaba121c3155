"""Scanning text, files, the index and history.

Each function returns the findings that block. With `allowed=True` it also returns those that an
override lets pass, with `Finding.allowed` set.
"""

from collections.abc import Sequence
from io import BytesIO

from gitsentry.detect.content import Read, secrets_in
from gitsentry.project import Project
from gitsentry.secrets.findings import MESSAGE, Policy, blocking
from gitsentry.secrets.findings import Finding as Finding
from gitsentry.secrets.folders import in_files
from gitsentry.secrets.history import in_history, in_index


def scan_text(
    project: Project, text: str, path: str = "", *, allowed: bool = False
) -> list[Finding]:
    """`path`, relative to the repository, is where the text is or will be."""
    read = BytesIO(text.encode("utf-8", "surrogatepass")).read
    return scan_stream(project, read, path, allowed=allowed)


def scan_stream(project: Project, read: Read, path: str, *, allowed: bool = False) -> list[Finding]:
    policy = Policy(project)
    return _chosen(policy.judge(secrets_in(read, path, policy.rules), path), allowed)


def scan_paths(
    project: Project, paths: Sequence[str] = (), *, allowed: bool = False
) -> list[Finding]:
    """Files and folders; by default the working tree. In a folder, what git ignores is left out."""
    return _chosen(in_files(project, paths), allowed)


def scan_staged(project: Project, *, allowed: bool = False) -> list[Finding]:
    """The secrets that committing the index would add."""
    return _chosen(in_index(project), allowed)


def scan_message(project: Project, message: bytes, *, allowed: bool = False) -> list[Finding]:
    policy = Policy(project)
    found = secrets_in(BytesIO(message).read, "", policy.rules)
    return _chosen(policy.judge(found, MESSAGE), allowed)


def scan_history(project: Project, revisions: str = "", *, allowed: bool = False) -> list[Finding]:
    """Each secret at the commit that added it. `revisions` is a range; by default every ref."""
    return _chosen(in_history(project, revisions), allowed)


def _chosen(findings: list[Finding], allowed: bool) -> list[Finding]:
    return findings if allowed else blocking(findings)
