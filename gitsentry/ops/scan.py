"""Looking for secrets."""

import os
from collections.abc import Sequence

from gitsentry.detect.content import Read
from gitsentry.git.changes import staged_changes
from gitsentry.project import Project
from gitsentry.secrets.findings import Finding, blocking
from gitsentry.secrets.scan import scan_history, scan_paths, scan_staged, scan_stream
from gitsentry.secrets.verdict import settle


def scan(
    project: Project,
    paths: Sequence[str] = (),
    *,
    stream: Read | None = None,
    staged: bool = False,
    history: str | None = None,
    allowed: bool = False,
) -> list[Finding]:
    """In the index, in a range of commits, or in paths and a stream; by default in the tree."""
    if staged:
        return scan_staged(project, allowed=allowed)
    if history is not None:
        return scan_history(project, history, allowed=allowed)
    found = scan_paths(project, paths, allowed=allowed) if paths or not stream else []
    return found + (scan_stream(project, stream, "(stdin)", allowed=allowed) if stream else [])


def scan_offered(project: Project, paths: Sequence[str]) -> list[Finding]:
    """For a hook runner's list of files: of staged ones what they add, of the others everything."""
    names = {project.repo.relative(path): path for path in paths}
    staged = {change.path for change in staged_changes(project.repo)}
    findings = [found for found in scan_staged(project, allowed=True) if found.path in names]
    settle(project, findings, "commit")
    rest = [path for name, path in names.items() if name not in staged and os.path.isfile(path)]
    return blocking(findings) + (scan_paths(project, rest) if rest else [])
