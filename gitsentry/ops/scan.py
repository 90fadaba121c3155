"""Looking for secrets."""

import os
from collections.abc import Sequence

from gitsentry.detect.content import Read
from gitsentry.git.changes import staged_changes
from gitsentry.project import Project
from gitsentry.secrets.findings import Finding, Policy, blocking
from gitsentry.secrets.folders import in_files
from gitsentry.secrets.history import in_history, in_index
from gitsentry.secrets.verdict import settle

_STDIN = "(stdin)"


def scan(
    project: Project,
    paths: Sequence[str] = (),
    *,
    stream: Read | None = None,
    staged: bool = False,
    history: str | None = None,
    allowed: bool = False,
) -> list[Finding]:
    """In the index, in a range of commits, or in paths and a stream; by default in the tree.

    With `allowed`, also those that an override lets pass.
    """
    if staged:
        found = in_index(project)
    elif history is not None:
        found = in_history(project, history)
    else:
        found = in_files(project, paths) if paths or not stream else []
        found += Policy(project).scan(stream, _STDIN, _STDIN) if stream else []
    return found if allowed else blocking(found)


def scan_offered(project: Project, paths: Sequence[str]) -> list[Finding]:
    """For a hook runner's list of files: of staged ones what they add, of the others everything."""
    names = {project.repo.relative(path): path for path in paths}
    staged = {change.path for change in staged_changes(project.repo)}
    findings = [found for found in in_index(project) if found.path in names]
    settle(project, findings, "commit")
    rest = [path for name, path in names.items() if name not in staged and os.path.isfile(path)]
    return blocking(findings) + (scan(project, rest) if rest else [])
