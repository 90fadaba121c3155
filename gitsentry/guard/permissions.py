"""Allow and deny lists for files, commands and tools. Deny wins."""

import os
from collections.abc import Callable, Iterator
from fnmatch import fnmatchcase
from functools import lru_cache
from typing import TYPE_CHECKING, Literal

from gitsentry.config.general import EVERYTHING
from gitsentry.guard.settings import AGENTS, PERMISSIONS
from gitsentry.project import Project

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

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
    full = os.path.join(root, os.path.expanduser(path))
    spelled, real = os.path.normpath(full), os.path.realpath(full)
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


def _matches(root: str, patterns: tuple[str, ...], path: str, *, anywhere: bool) -> bool:
    """Letter case is ignored, as it is by the usual file systems of macOS and Windows."""
    inside = path.startswith(os.path.join(root, ""))
    name = _on_machine(path) + "/" * os.path.isdir(path)
    return _compiled(root, patterns, inside, anywhere).match_file(name.lower())


def _on_machine(path: str) -> str:
    return "/" + path.replace(os.sep, "/").lstrip("/")


@lru_cache(maxsize=32)
def _compiled(
    root: str, patterns: tuple[str, ...], inside: bool, anywhere: bool
) -> "GitIgnoreSpec":
    """Patterns are gitignore's. Those that start with `~/` or `//` name places on the machine.

    With `anywhere`, a bare name such as `.env` holds outside the project too.
    """
    from pathspec import GitIgnoreSpec

    top = "".join("\\" * (char in "[]*?") + char for char in _on_machine(root))
    lines = []
    for pattern in patterns:
        negation, body = ("!", pattern[1:]) if pattern.startswith("!") else ("", pattern)
        body = body.replace("\\", "/")
        floating = "/" not in body.rstrip("/").removeprefix("**/")
        if body.startswith(("~/", "//")):
            body = _on_machine(os.path.realpath(os.path.expanduser(body)))
        elif inside:
            body = f"{top}/{'**/' * floating}{body.removeprefix('./').lstrip('/')}"
        elif not (body.startswith("/") or (anywhere and floating)):
            continue
        lines.append((negation + body).lower())
    return GitIgnoreSpec.from_lines(lines)
