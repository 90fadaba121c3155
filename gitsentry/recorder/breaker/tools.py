"""Allowed and blocked tools."""

from collections.abc import Sequence


def refusal(tool: str, allowed: Sequence[str], blocked: Sequence[str]) -> str | None:
    """Why this tool may not be called. Letter case makes no difference, and blocked wins."""
    if blocked and _listed(tool, blocked):
        return f"the tool {tool} is blocked"
    if allowed and not _listed(tool, allowed):
        return f"the tool {tool} is not among the allowed tools"
    return None


def _listed(tool: str, patterns: Sequence[str]) -> bool:
    from fnmatch import fnmatchcase

    return any(fnmatchcase(tool.lower(), pattern.lower()) for pattern in patterns)
