"""Tools that judge, read, save and restore the working tree."""

from gitsentry.base.plain import plain
from gitsentry.hosts.setup.doctor import diagnose
from gitsentry.mcp.replies import MOST_LISTED, Texts, brief
from gitsentry.ops import agent, code, orders
from gitsentry.ops.checkpoint import save
from gitsentry.ops.risk import risk
from gitsentry.ops.status import overview
from gitsentry.project import Project


def check_git(project: Project) -> object:
    """Uncommitted work, the last commit and save point, and branch safety."""
    return brief(plain(overview(project)))


def check_rules(project: Project, staged: bool = False, path: str = "", text: str = "") -> object:
    """Check uncommitted changes, or text you plan to write to path, against the project's rules."""
    return brief(plain(orders.check_rules(project, staged=staged, path=path, text=text or None)))


def size_task(project: Project, task: str = "", command: str = "") -> object:
    """Risk from 0 to 10 of a task (with a split) or a shell command; else of what is staged."""
    return risk(project, command or None, task or None)


def scan_security(
    project: Project, text: str = "", paths: Texts = (), staged: bool = False
) -> object:
    """Find secrets and dangerous code in text, paths or what is staged; else in the whole tree."""
    return brief(plain(agent.review(project, text, paths, staged)))


def health(project: Project) -> object:
    """Whether hooks, save points, memory and sync work."""
    found = diagnose(project)
    return {"ok": found.ok, "problems": [c for c in found.checks if c.status != "ok"]}


def peek(project: Project, path: str, start: int = 0, end: int = 0, pattern: str = "") -> object:
    """Read little of a large file: its outline, lines start to end, or a regex's matches."""
    return code.peek(project, path, start=start, end=end, pattern=pattern)


def checkpoint(project: Project, message: str = "") -> object:
    """Take a save point of the working tree. One with a message never expires."""
    point, created, _ = save(project, message)
    return {"id": point.id, "created": created, "skipped": point.skipped[:MOST_LISTED]}


def restore(project: Project, id: str = "", paths: Texts = (), dry_run: bool = False) -> object:
    """Put files back as at a save point; with no id, undo the last change. Saves first."""
    return brief(plain(agent.go_back(project, id, paths, dry_run)))
