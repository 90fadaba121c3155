"""Which handoffs still wait for someone to pick them up."""

from collections import defaultdict

from gitsentry.base import clock
from gitsentry.brain.kinds import for_team
from gitsentry.brain.record import Record
from gitsentry.continuity.handoff import session_state
from gitsentry.continuity.handoff.document import Handoff, place
from gitsentry.memory.facts import current
from gitsentry.memory.terms import listed
from gitsentry.project import Project

WINDOW = 50  # how many of a branch's newest handoffs are considered
LIFE = 3  # working sessions after which any handoff ends
REAL_EFFORT = 10  # tool calls


def pending(project: Project, branch: str | None) -> list[Handoff]:
    """The open handoffs of a branch, or of this worktree's detached HEAD. Newest first."""
    key, find = place(project.repo, branch), project.catalog.find
    records = list(filter(None, map(_as_delivered, find(kinds=["handoff"], key=key, limit=WINDOW))))
    if not records:
        return []
    closings = find(kinds=["handoff_done"], key=key, limit=WINDOW)
    done = {id for record in closings for id in listed(record.data, "ids")}
    live = {record.id for record in current(project, records)} - done
    handoffs = sorted(map(Handoff.of, records), key=lambda handoff: handoff.time, reverse=True)
    return [handoff for handoff in not_taken_over(handoffs) if handoff.id in live]


def _as_delivered(record: Record) -> Record | None:
    """Of a teammate's, only the note: their goal is not this user's, even if they share it."""
    return for_team(record) if record.teammate else record


def not_taken_over(handoffs: list[Handoff]) -> list[Handoff]:
    """A handoff ends when the sessions that were given it have left something as weighty."""
    followers: dict[str, dict[str, Handoff]] = defaultdict(dict)
    for handoff in reversed(handoffs):
        for id in handoff.follows:
            followers[id][handoff.session] = handoff

    def stands(handoff: Handoff) -> bool:
        later = followers[handoff.id].values()
        if len(later) >= LIFE or any(other.has_note for other in later):
            return False
        effort = sum(other.effort for other in later)
        return handoff.has_note or not later or effort < min(handoff.effort / 2, REAL_EFFORT)

    return list(filter(stands, handoffs))


def finish(project: Project, handoffs: list[Handoff], session: str = "") -> None:
    """Stop delivering these handoffs of one branch. They stay searchable."""
    if handoffs:
        key = place(project.repo, handoffs[0].branch)
        data = {"ids": [handoff.id for handoff in handoffs]}
        text = f"The work handed over on {key} is done"
        project.ledger.append(Record("handoff_done", text, session=session, key=key, data=data))
    if session:
        session_state.update(project, session, finished=clock.iso(), handoff="")
