"""Acting on a context that fills up."""

from collections.abc import Mapping
from typing import Any

from gitsentry.base import clock
from gitsentry.base.events import Answer, Tool
from gitsentry.brain.record import Record
from gitsentry.continuity.context.gauge import measure, recent_signs
from gitsentry.continuity.handoff import session_state
from gitsentry.orders import directives
from gitsentry.project import Project
from gitsentry.recorder import read

COMMAND = '`git sentry handoff -m "WHERE IT STANDS AND WHY" --next "NEXT STEP"`'


def watch(project: Project, session: str, known: Mapping[str, Any], answer: Answer) -> None:
    if not (summary := read.summary(project, session)):
        return
    health = measure(project, summary, known)
    if health.state == "ok":
        if known.get("full"):
            _start_over(project, session)
        return
    request = (
        f"gitsentry: the context is {health}. A handoff is due at the next pause: {COMMAND}. "
        "Files, commits and test results are added for you, and the work can go on after it."
    )
    asked = directives.issue(project, session, "handoff", request)
    if health.state == "full" and directives.issue(project, session, "full", "", track=False):
        from gitsentry.continuity.handoff.write import write_handoff

        write_handoff(project, session=session, reason="context")
        session_state.update(project, session, full=True)
        signs = "".join(f" {sign}." for sign in recent_signs(project, session, known))
        answer.tell_both(
            f"gitsentry: the context is {health}.{signs} A handoff was written from the facts. "
            "A fresh session is recommended, and will start with it."
        )
        if asked:
            answer.context.append(f"A summary can be added with {COMMAND}.")
    elif asked:
        answer.context.append(request)


def watch_reads(project: Project, session: str, known: Mapping[str, Any], answer: Answer) -> None:
    """Repeated failures are the circuit breaker's to report."""
    again = [sign for sign in recent_signs(project, session, known) if sign.endswith("unchanged")]
    if again and directives.issue(project, session, "rereading", "", track=False):
        answer.context.append(f"gitsentry: {again[0]}, which can be a sign of losing track.")


def refuse_when_full(project: Project, session: str, tool: Tool, answer: Answer) -> None:
    hands_over = "sentry handoff" in tool.command or tool.name.endswith(("handoff", "ToolSearch"))
    if session_state.read(project, session).get("full") and not hands_over:
        answer.deny(
            "gitsentry: the context is full, and context.block is on. "
            f"Only {COMMAND} can run until it is compacted or a fresh session starts."
        )
        text, data = "Refused a tool call: the context is full", {"by": "context"}
        project.ledger.append(Record("block", text, session=session, data=data), clean=True)


def compacting(project: Project, session: str) -> None:
    """Not every host says when a compaction has ended, so the count starts again here."""
    from gitsentry.continuity.handoff.write import write_handoff

    summary = read.summary(project, session)
    write_handoff(project, session=session, reason="compaction")
    tokens, messages = (
        (summary.context_tokens, summary.prompts + summary.calls) if summary else (0, 0)
    )
    compacted = {"time": clock.iso(), "tokens": tokens, "messages": messages}
    session_state.update(project, session, compacted=compacted)
    _start_over(project, session)


def _start_over(project: Project, session: str) -> None:
    session_state.update(project, session, full=False)
    for name in ("handoff", "full", "rereading"):
        directives.withdraw(project, session, name)
