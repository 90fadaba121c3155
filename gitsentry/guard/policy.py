"""A policy that cannot be read may forbid anything, so calls and commits wait for its repair."""

import os
from collections.abc import Iterator

from gitsentry.base.events import Answer, Tool
from gitsentry.base.paths import real
from gitsentry.config.general import PROTECTED_BRANCHES
from gitsentry.config.settings import POLICY_FILE, canonical, look_up
from gitsentry.detect.settings import RULES as SECRET_RULES
from gitsentry.guard.settings import AGENTS, DESTRUCTIVE, PERMISSIONS
from gitsentry.orders.settings import RULES
from gitsentry.project import Project

# The default of each of these forbids less than any value that someone would write.
_FORBIDDING = (
    *(side for pair in PERMISSIONS.values() for side in pair),
    *(AGENTS, DESTRUCTIVE, RULES, SECRET_RULES, PROTECTED_BRANCHES),
)


def unreadable(project: Project) -> str:
    """Why some of what the policy forbids is unknown; empty when all of it was read."""
    settings = project.settings
    causes = [*filter(None, map(settings.fault, _FORBIDDING))]
    causes += _stray_permissions(look_up(settings.policy, "permissions"))
    return project.redact(causes[0]).rstrip(".") if causes else ""


def _stray_permissions(table: object, key: str = "permissions") -> Iterator[str]:
    """A misspelt list would switch itself off unseen."""
    if table is None or any(canonical(key) == canonical(known.key) for known in _FORBIDDING):
        return
    if not isinstance(table, dict):
        yield f"{key} in {POLICY_FILE} is no list of permissions, such as permissions.read.deny"
        return
    for name, value in table.items():
        yield from _stray_permissions(value, f"{key}.{name}")


def hold_call(project: Project, tool: Tool, answer: Answer) -> None:
    """Only reading the file goes ahead, and changing it if the user agrees."""
    if not (cause := unreadable(project)):
        return
    policy = os.path.join(project.repo.root, POLICY_FILE)
    paths = {*tool.reads, *(edit.path for edit in tool.edits)}
    only_policy = {real(path) for path in paths} == {real(policy)}
    if only_policy and tool.kind == "read":
        return
    problem = f"gitsentry: the policy cannot be read, so it may forbid this call: {cause}."
    if only_policy or POLICY_FILE in tool.command:
        answer.ask(f"{problem} Approve the call only if it mends the file.")
    else:
        answer.deny(
            f"{problem} It was not run. Until that is mended, only {POLICY_FILE} can be read, "
            "and changed with the user's approval."
        )


def hold_git(project: Project, answer: Answer) -> None:
    if cause := unreadable(project):
        answer.deny(
            f"gitsentry: the policy cannot be read, so it may forbid this: {cause}. "
            "Mend that, then try again."
        )
