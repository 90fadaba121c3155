"""The breaker step: records the session, and stops it when a rule says so."""

from gitsentry.base.events import Answer, Event
from gitsentry.config.general import CONTEXT_HEALTH, EVERYTHING
from gitsentry.project import Project


def before_tool(project: Project, event: Event, answer: Answer) -> None:
    from gitsentry.recorder.breaker.settings import ALLOWED_TOOLS, BLOCKED_TOOLS
    from gitsentry.recorder.breaker.status import held
    from gitsentry.recorder.breaker.tools import refusal

    if project.level < EVERYTHING or not event.tool:
        return
    lists = project.settings.get(ALLOWED_TOOLS), project.settings.get(BLOCKED_TOOLS)
    if trip := held(project, event.session):
        answer.stop(f"gitsentry: {trip.message}")
    elif reason := refusal(event.tool.name, *lists):
        from gitsentry.brain.record import Record

        answer.deny(f"gitsentry: {reason} in this repository.")
        data = {"by": "breaker", "rule": "tools"}
        project.ledger.append(
            Record("block", f"Refused: {reason}", session=event.session, data=data)
        )


def _watch(project: Project, event: Event, answer: Answer) -> None:
    if project.level < CONTEXT_HEALTH or not event.session:
        return
    from gitsentry.recorder.breaker.observe import STOPPABLE, watch

    notices, trip, fresh = watch(project, event)
    for notice in notices:
        text = f"gitsentry: {notice.message}."
        if notice.rule == "loop":
            answer.context.append(text)
        else:
            answer.notices.append(text)
    if not trip or event.kind not in STOPPABLE:
        return
    if fresh:
        from gitsentry.recorder.breaker.trips import follow_up

        trip, problems = follow_up(project, trip)
        answer.notices += [f"gitsentry: {text}" for text in (trip.message, *problems)]
    text = f"gitsentry: {trip.message}"
    if event.kind == "prompt":
        answer.deny(text)
    else:
        # A client may ignore a stop here; the batch's end and the next call get it again.
        answer.stop(text)
        answer.context += [text] * fresh


def turn_end(project: Project, event: Event, answer: Answer) -> None:
    from gitsentry.recorder.settings import TRACE_ENDPOINT

    _watch(project, event, answer)
    if project.settings.get(TRACE_ENDPOINT):
        project.spawn("sessions", "--send-traces")


def session_end(project: Project, event: Event, answer: Answer) -> None:
    from gitsentry.recorder.filing import file_summary

    turn_end(project, event, answer)
    if project.level >= CONTEXT_HEALTH and event.session:
        file_summary(project, event.session)


session_start = prompt = after_tool = after_batch = subagent_end = before_compact = _watch
