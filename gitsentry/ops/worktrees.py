"""Every worktree, and the agent sessions that are at work in it."""

from collections import defaultdict
from typing import NamedTuple

from gitsentry.base import clock
from gitsentry.base.text import one_line
from gitsentry.changes import timeline
from gitsentry.changes.live import Live, live_sessions
from gitsentry.changes.places import places
from gitsentry.changes.settle import settle_changes
from gitsentry.git.status import status
from gitsentry.project import Project
from gitsentry.recorder import read
from gitsentry.recorder.evidence import requests


class AtWork(NamedTuple):
    id: str
    host: str
    last_seen: str
    goal: str
    files: list[str]  # those that it changed, and that have uncommitted changes


class Worktree(NamedTuple):
    path: str
    branch: str | None
    here: bool
    uncommitted: int
    sessions: list[AtWork]


class Overlap(NamedTuple):
    path: str
    sessions: list[str]


def worktrees(project: Project) -> list[Worktree]:
    """This one first."""
    if live := live_sessions(project):
        settle_changes(project, patient=True)
    found = []
    for key, there in places(project):
        if there:
            now = status(there.repo)
            sessions = [_at_work(project, one, now.changed) for one in live if one.worktree == key]
            tree = Worktree(
                there.repo.root, now.branch, there is project, len(now.changed), sessions
            )
            found.append(tree)
    return sorted(found, key=lambda tree: not tree.here)


def overlaps(trees: list[Worktree]) -> list[Overlap]:
    """The files in which more than one live session has uncommitted changes, in any worktree."""
    writers = defaultdict[str, dict[str, None]](dict)
    for session in (session for tree in trees for session in tree.sessions):
        for path in session.files:
            writers[path][session.id] = None
    return [Overlap(path, [*ids]) for path, ids in sorted(writers.items()) if len(ids) > 1]


def _at_work(project: Project, session: Live, uncommitted: list[str]) -> AtWork:
    changes = timeline.find(project, worktree=session.worktree, session=session.id)
    touched = {f.path for change in changes for f in change.files if f.manner != "fetched"}
    asked = requests(read.prompts(project, session.id))
    goal = one_line(asked[-1], 200) if asked else ""
    files = sorted(touched.intersection(uncommitted))
    return AtWork(session.id, session.host, clock.iso(session.seen), goal, files)
