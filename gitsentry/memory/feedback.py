"""Whether a record helped, as told by whoever was handed it."""

from collections import defaultdict

from gitsentry.brain.record import Record
from gitsentry.project import Project, current_session

MOST_READ = 2000  # the newest ratings
_ENOUGH = 3  # more of the same opinion change nothing


def rate(project: Project, id: str, *, useful: bool, session: str = "") -> Record:
    """Returns the record that was rated."""
    record = project.catalog.resolve(id.strip())
    text = f"Record {record.id} was {'useful' if useful else 'not useful'}"
    session, data = session or current_session(), {"useful": useful}
    project.ledger.append(Record("rating", text, session=session, key=record.id, data=data))
    return record


def usefulness(brain: Project) -> dict[str, float]:
    """By id, from -1 to 1. A session has one say on each record: its latest."""
    votes = defaultdict[str, dict[str, int]](dict)
    for rating in brain.catalog.find(kinds=["rating"], limit=MOST_READ):
        vote = 1 if rating.data.get("useful") else -1
        votes[rating.key].setdefault(rating.session or rating.id, vote)
    return {id: max(-1, min(1, sum(own.values()) / _ENOUGH)) for id, own in votes.items()}
