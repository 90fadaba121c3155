"""Putting a session's summary, and none of its text, in the brain."""

from gitsentry.base.text import plural
from gitsentry.brain.record import Record
from gitsentry.project import Project
from gitsentry.recorder.model import Summary, dollars
from gitsentry.recorder.tape import Tape, edit

_PRIVATE = ("transcript", "last_message", "context_tokens", "window")


def file_summary(project: Project, session: str) -> Record | None:
    """Does nothing if the brain has the present figures, or the session did nothing."""

    def work(tape: Tape) -> Record | None:
        if tape.is_new or tape.state.get("filed"):
            return None
        tape.state["filed"] = True
        summary = tape.summary()
        if not summary.turns and not summary.calls:
            return None
        data = {name: v for name, v in summary._asdict().items() if name not in _PRIVATE}
        if earlier := tape.state.get("record"):
            data["supersedes"] = [earlier]
        record = Record("session", headline(summary), session=session, key=session, data=data)
        record = project.ledger.append(record)
        tape.state["record"] = record.id
        return record

    return edit(project, session, work)


def headline(summary: Summary) -> str:
    counts = {"turn": summary.turns, "tool call": summary.calls, "token": summary.tokens}
    used = ", ".join(plural(count, noun) for noun, count in counts.items())
    return f"{summary.name}: {used}, {cost_text(summary.cost, summary.unpriced_turns)}"


def cost_text(cost: float | None, unpriced_turns: int) -> str:
    return dollars(cost) + (" + unpriced" if unpriced_turns and cost is not None else "")
