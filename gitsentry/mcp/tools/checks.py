"""Tools that judge work, and read it."""

import os

from gitsentry.base.plain import plain
from gitsentry.continuity.overview import overview
from gitsentry.guard import risk
from gitsentry.guard.permissions import check_path
from gitsentry.hosts.setup.doctor import diagnose
from gitsentry.mcp.replies import Texts, brief
from gitsentry.ops.code import peek as _peek
from gitsentry.ops.code import reachable
from gitsentry.orders.check import check_rules as _check_rules
from gitsentry.project import Project
from gitsentry.secrets import scan


def check_git(project: Project) -> object:
    """Uncommitted work, the last commit and save point, and branch safety."""
    return brief(plain(overview(project)))


def check_rules(project: Project, staged: bool = False) -> object:
    """Check uncommitted changes against the project's declared rules."""
    return brief(plain(_check_rules(project, staged=staged)))


def size_task(project: Project, task: str = "", command: str = "") -> object:
    """Risk from 0 to 10 of a task (with a split) or a shell command; else of what is staged."""
    if command:
        return risk.command_risk(project, command)
    return risk.task_risk(project, task) if task else risk.staged_risk(project)


def scan_security(
    project: Project, text: str = "", paths: Texts = (), staged: bool = False
) -> object:
    """Find secrets in text, in paths or in what is staged; by default in the working tree."""
    if text:
        return brief(plain(scan.scan_text(project, text)))
    root = project.repo.root
    chosen = [os.path.join(root, reachable(project, path)) for path in paths]
    found = scan.scan_staged(project) if staged else scan.scan_paths(project, chosen)
    return brief(plain([f for f in found if not check_path(project, f.path, "read")]))


def health(project: Project) -> object:
    """Whether hooks, save points, memory and sync work."""
    found = diagnose(project)
    return {"ok": found.ok, "problems": [c for c in found.checks if c.status != "ok"]}


def peek(project: Project, path: str, start: int = 0, end: int = 0, pattern: str = "") -> object:
    """Read little of a large file: its outline, lines start to end, or a regex's matches."""
    return _peek(project, path, start=start, end=end, pattern=pattern)
