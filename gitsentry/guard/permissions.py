"""Allow and deny lists for files, commands and tools. Deny wins."""

import os
from collections.abc import Callable, Iterator
from fnmatch import fnmatchcase
from typing import Literal

from gitsentry.base import paths
from gitsentry.base.patterns import covers
from gitsentry.config.general import EVERYTHING
from gitsentry.guard.settings import AGENTS, PERMISSIONS
from gitsentry.project import Project

Lists = tuple[tuple[str, ...], tuple[str, ...]]


def lists(project: Project, kind: str, agent: str = "") -> Iterator[Lists]:
    """The (allow, deny) pairs in force. `agent` may hold several names, as in `claude/Explore`."""
    if project.level < EVERYTHING:
        return
    allow, deny = map(project.settings.get, PERMISSIONS[kind])
    if allow or deny:
        yield allow, deny
    agents = project.settings.get(AGENTS)
    for name in agent.lower().split("/"):
        if own := agents.get(name, {}).get(kind):
            yield own.get("allow", ()), own.get("deny", ())


def refusal(
    project: Project,
    kind: str,
    agent: str,
    subject: str,
    denied: Callable[[tuple[str, ...]], bool],
    allowed: Callable[[tuple[str, ...]], bool],
) -> str | None:
    for allow, deny in lists(project, kind, agent):
        if deny and denied(deny):
            return f"{subject} is on the project's deny list (permissions.{kind})"
        if allow and not allowed(allow):
            return f"{subject} is not on the project's allow list (permissions.{kind})"
    return None


def check_tool(project: Project, name: str, agent: str = "") -> str | None:
    def listed(patterns: tuple[str, ...]) -> bool:
        return any(fnmatchcase(name.lower(), pattern.lower()) for pattern in patterns)

    return refusal(project, "tools", agent, f"The tool {name}", listed, listed)


def check_path(
    project: Project, path: str, access: Literal["read", "write"], agent: str = ""
) -> str | None:
    """Why `path` (absolute, or from the root) may not be read or written, if it may not."""
    if not any(lists(project, access, agent)):
        return None
    root = project.repo.root
    full = os.path.join(root, paths.native(os.path.expanduser(path)))
    spelled, real = os.path.normpath(full), paths.real(full)
    subject = (
        f"{'Reading' if access == 'read' else 'Writing'} {project.repo.relative(real) or real}"
    )
    return refusal(
        project,
        access,
        agent,
        subject,
        lambda deny: any(_matches(root, deny, name, anywhere=True) for name in {spelled, real}),
        lambda allow: _matches(root, allow, real, anywhere=False),
    )


def may_read(project: Project) -> Callable[[str], bool]:
    """A quick `check_path`, for choosing among many paths."""
    restricted = any(lists(project, "read"))
    return lambda path: not (restricted and check_path(project, path, "read"))


def _matches(root: str, patterns: tuple[str, ...], path: str, *, anywhere: bool) -> bool:
    for pattern in reversed(patterns):
        if _covers(root, pattern.removeprefix("!").replace("\\", "/"), path, anywhere):
            return not pattern.startswith("!")
    return False


def _covers(root: str, pattern: str, path: str, anywhere: bool) -> bool:
    """Patterns that start with `~/` or `//` name places on the machine.

    With `anywhere`, a bare name such as `.env` holds outside the project too.
    """
    name = path.replace(os.sep, "/") + ("/" if os.path.isdir(path) else "")
    if pattern.startswith(("~/", "//")):
        return covers("/" + paths.real(os.path.expanduser(pattern)), name)
    if path.startswith(inside := os.path.join(root, "")):
        return covers(pattern, name[len(inside) :])
    bare = "/" not in pattern.rstrip("/").removeprefix("**/")
    return (pattern.startswith("/") or (anywhere and bare)) and covers(pattern, name)
