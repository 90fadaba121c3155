"""Tools that tell who changed what, and take one step back."""

from gitsentry.base.plain import plain
from gitsentry.mcp.replies import MOST_LISTED, Texts, brief
from gitsentry.ops import agent, attribution
from gitsentry.ops import changes as ops
from gitsentry.ops.code import reachable
from gitsentry.project import Project

_SHOWN = ("id", "time", "cause", "session", "prompt", "summary", "files", "uncertain")


def changes(project: Project, session: str = "", paths: Texts = (), limit: int = 20) -> object:
    """What changed and who changed it, step by step, newest first."""
    chosen = [reachable(project, path) for path in paths]
    found = ops.changes(
        project, session=session, paths=chosen, limit=min(max(limit, 1), MOST_LISTED)
    )
    return [brief({name: change[name] for name in _SHOWN}) for change in plain(found)]


def revert(
    project: Project,
    changes: Texts = (),
    prompt: str = "",
    session: str = "",
    paths: Texts = (),
    dry_run: bool = False,
) -> object:
    """Take back changes, or a prompt's or session's, by id or "last". Keeps all other work."""
    return brief(plain(agent.take_back(project, changes, prompt, session, paths, dry_run)))


def why(project: Project, path: str, line: int) -> object:
    """The session, prompt, reasoning, tests and commit behind a line."""
    return plain(attribution.why(project, reachable(project, path), line))
