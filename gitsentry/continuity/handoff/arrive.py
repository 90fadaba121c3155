"""What a new session finds: sessions that were cut off or are still at work, and handoffs."""

import time
from typing import NamedTuple

from gitsentry.base import clock
from gitsentry.continuity.handoff import session_state
from gitsentry.continuity.handoff.close import close_session
from gitsentry.continuity.handoff.document import Handoff
from gitsentry.continuity.handoff.pending import pending
from gitsentry.continuity.handoff.position import committed_since, since
from gitsentry.git.status import status
from gitsentry.memory.facts import current
from gitsentry.project import Project
from gitsentry.recorder import read

LOOK_BACK = 8  # sessions
_MONTH, _ABANDONED, _AT_WORK, _CALLING = 28 * 86400, 12 * 3600, 1800, 30


class Delivery(NamedTuple):
    handoff: Handoff
    since: str  # what has changed in the repository


def recover(project: Project, session: str) -> list[str]:
    """Close the sessions of this worktree that could not. Returns those still at work in it."""
    since, at_work = clock.iso(time.time() - _MONTH), []
    own_pid = session_state.read(project, session).get("pid")
    worktree = project.repo.worktree
    for other in read.sessions(
        project, limit=LOOK_BACK, since=since, worktree=worktree, hooked=True
    ):
        known = session_state.read(project, other.id)
        if other.id == session or known.get("closed", "") >= other.last_activity:
            continue
        idle = time.time() - clock.epoch(other.last_activity)
        running = session_state.is_running(known)
        if running and (idle > _ABANDONED or known["pid"] == own_pid):
            running = None  # the number may be another process's by now
        if running and not other.ended:
            if idle < _AT_WORK and other.calls > 0:
                at_work.append(other.id)
        elif session or running is False or other.ended or idle > _CALLING:
            unsure = running is None and not other.ended
            close_session(project, other, "unended" if unsure else "interrupted")
    return at_work


def deliveries(project: Project, session: str, source: str, *, manual_only: bool) -> list[Delivery]:
    """`source` is why the session starts. Compaction and resuming go on with the same work."""
    known = session_state.read(project, session)
    if not project.catalog.find(kinds=["handoff"], limit=1):
        return []
    handoffs, seen = pending(project, project.repo.head().branch), known.get("received", ())
    if source == "compact":
        own = current(project, project.catalog.get_many([known.get("handoff", "")]).values())
        notes = [h for h in handoffs if h.has_note and (h.id in seen or not h.session)]
        handoffs = [*map(Handoff.of, own), *notes]
    elif source == "resume":
        handoffs = [h for h in handoffs if h.session != session and h.id not in seen]
    if manual_only:
        handoffs = [h for h in handoffs if h.reason == "manual" or h.has_note]
    if not handoffs:
        return []
    if session and (received := [h.id for h in handoffs if h.session != session]):
        session_state.update(project, session, received=[*dict.fromkeys([*seen, *received])][-100:])
    newest, *older = handoffs
    first = Delivery(newest, since(project, newest, status(project.repo)))
    return [first, *(Delivery(_beside(project, handoff, newest), "") for handoff in older)]


def _beside(project: Project, older: Handoff, newest: Handoff) -> Handoff:
    """Without the uncommitted files that the newest names too, or that have been committed."""
    if not older.uncommitted:
        return older
    known = {*newest.uncommitted, *committed_since(project.repo, older.commit)}
    left = [path for path in older.uncommitted if path not in known]
    count = older.uncommitted_count - len(older.uncommitted) + len(left)
    return older._replace(uncommitted=left, uncommitted_count=count)


def forked_from(project: Project) -> Handoff | None:
    """The open handoff of the branch that this one was just made from."""
    newest = project.catalog.find(kinds=["handoff"], limit=1)
    if not newest or time.time() - clock.epoch(newest[0].time) > 86400:
        return None
    handoff, head = Handoff.of(newest[0]), project.repo.head()
    if (handoff.worktree, handoff.commit) != (project.repo.worktree, head.commit):
        return None
    elsewhere = handoff.branch != (head.branch or "")
    return handoff if elsewhere and handoff in pending(project, handoff.branch) else None


def waiting_elsewhere(project: Project) -> list[Handoff]:
    """The newest open handoff of each other branch that still has work of its own. Newest first."""
    recent = project.catalog.find(
        kinds=["handoff"], since=clock.iso(time.time() - _MONTH), limit=50
    )
    branches = dict.fromkeys(Handoff.of(record).branch for record in recent)
    if not (others := [b for b in branches if b and b != project.repo.head().branch][:LOOK_BACK]):
        return []
    listing = ("for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads", "refs/remotes")
    existing = project.repo.text(*listing).split("\n")
    merged = project.repo.text(*listing, "--merged=HEAD", ok=(0, 128, 129)).split("\n")

    def is_open(handoff: Handoff) -> bool:
        names = [n for n in existing if handoff.branch in (n, n.partition("/")[2])]
        return bool(names) and bool(
            handoff.uncommitted or handoff.has_note or set(names) - set(merged)
        )

    return [
        handoff for branch in others for handoff in pending(project, branch)[:1] if is_open(handoff)
    ]
