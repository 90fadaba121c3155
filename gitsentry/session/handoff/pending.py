"""Which handoffs still wait for someone to pick them up."""

from collections import Counter

from gitsentry.brain.record import Record
from gitsentry.project import Project
from gitsentry.session.handoff.document import Handoff, place

WINDOW = 100  # how many of a branch's newest handoffs are considered
NOTE_LIFE = 3  # working sessions that a note outlives when none of them leaves its own


def pending(project: Project, branch: str | None) -> list[Handoff]:
    """The open handoffs of a branch, or of this worktree's detached HEAD. Newest first."""
    key, find = place(project.repo, branch), project.catalog.find
    records = find(kinds=["handoff"], key=key, limit=WINDOW)
    if not records:
        return []
    closings = find(kinds=["handoff_done"], key=key, limit=WINDOW)
    gone = {id for record in records for id in record.data.get("supersedes", ())}
    gone |= {id for record in closings for id in record.data.get("ids", ())}
    handoffs = sorted(map(Handoff.of, records), key=lambda handoff: handoff.time, reverse=True)
    return [handoff for handoff in not_taken_over(handoffs) if handoff.id not in gone]


def not_taken_over(handoffs: list[Handoff]) -> list[Handoff]:
    """A handoff ends when a session that was given it leaves one that says at least as much."""
    followers = Counter(id for id, _ in {(id, h.session) for h in handoffs for id in h.follows})
    answered = {id for handoff in handoffs if handoff.has_note for id in handoff.follows}
    return [
        handoff
        for handoff in handoffs
        if handoff.id not in answered
        and followers[handoff.id] < (NOTE_LIFE if handoff.has_note else 1)
    ]


def finish(project: Project, handoffs: list[Handoff], session: str = "") -> None:
    """Stop delivering these handoffs of one branch. They stay searchable."""
    if handoffs:
        key = place(project.repo, handoffs[0].branch)
        data = {"ids": [handoff.id for handoff in handoffs]}
        text = f"The work handed over on {key} is done"
        project.ledger.append(Record("handoff_done", text, session=session, key=key, data=data))
