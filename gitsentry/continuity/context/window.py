"""How much of a model's window a session can use."""

from collections.abc import Mapping
from typing import Any

from gitsentry.continuity.context.settings import WINDOW
from gitsentry.project import Project


def usable(project: Project, window: int, known: Mapping[str, Any]) -> int:
    """The window, or the lower limit at which the host compacts."""
    window = min(window, known.get("compacts_at") or window)
    window = max(1, window * (known.get("compacts_at_percent") or 100) // 100)
    return int(min(window, project.settings.get(WINDOW) or window))
