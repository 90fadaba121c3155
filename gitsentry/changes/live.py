"""The agent sessions that are at work now, in any worktree."""

import time
from typing import NamedTuple

from gitsentry.changes import database
from gitsentry.changes.calls import IDLE
from gitsentry.project import Project


class Live(NamedTuple):
    id: str
    worktree: str
    host: str
    seen: float


def live_sessions(project: Project) -> list[Live]:
    """The most recently heard of first. A session that moved counts in each of its worktrees."""
    query = """SELECT id, worktree, host, seen FROM sessions WHERE NOT ended AND seen > ?
    ORDER BY seen DESC"""
    return [Live(*row) for row in database.rows(project, query, time.time() - IDLE)]
