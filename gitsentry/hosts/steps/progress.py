"""The steps that follow a session as it goes, which several events share."""

import time

from gitsentry.base.events import Answer, Event
from gitsentry.config.general import CONTEXT_HEALTH
from gitsentry.continuity.context import pressure
from gitsentry.continuity.handoff import session_state, tasks
from gitsentry.hosts.claude_client import describe
from gitsentry.orders import directives
from gitsentry.project import Project
from gitsentry.recorder.breaker.observe import STOPPABLE, watch
from gitsentry.savepoints.identity import marker
from gitsentry.savepoints.settings import INTERVAL

_UNHIDDEN = (
    "gitsentry: the output of a failed call holds a secret that could not be hidden, so the turn "
    "was stopped before the model saw it. Going on in this conversation sends it; "
    "/rewind or /clear does not."
)


def record_and_judge(project: Project, event: Event, answer: Answer) -> None:
    if project.level < CONTEXT_HEALTH or not event.session:
        return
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
        from gitsentry.continuity.after_trip import follow_up

        trip, problems = follow_up(project, trip)
        answer.notices += [f"gitsentry: {text}" for text in (trip.message, *problems)]
    text = f"gitsentry: {trip.message}"
    if event.kind == "prompt":
        answer.deny(text)
    else:
        # A client may ignore a stop here; the batch's end and the next call get it again.
        answer.stop(text)
        if fresh:
            answer.context.append(text)


def watch_context(project: Project, event: Event, answer: Answer) -> None:
    if not session_state.is_kept(project, event):
        return
    known = session_state.read(project, event.session)
    if "start" not in known or event.kind == "prompt":
        begin(project, event)
        known = session_state.read(project, event.session)
    if (tool := event.tool) and not tool.failed:
        if tool.name in tasks.TOOLS:
            tasks.note(project, event.session, tool)
        elif tool.reads:
            pressure.watch_reads(project, event.session, known, answer)
    pressure.watch(project, event.session, known, answer)


def before_model_call(project: Project, event: Event, answer: Answer) -> None:
    document = project.session_state(event.session, "secrets")
    waiting = document.read()
    if "held" not in waiting and f"unhidden {event.agent}" not in waiting:
        return
    with document.edit() as state:
        if state.pop(f"unhidden {event.agent}", None) and event.kind == "after_batch":
            answer.stop(_UNHIDDEN)
            answer.notices.append(_UNHIDDEN)
        elif not event.agent:
            answer.context += state.pop("held", ())


def remind_of_directives(project: Project, event: Event, answer: Answer) -> None:
    if not event.agent:
        answer.context += directives.reminders(project, event.session)


def save_if_due(project: Project, event: Event, answer: Answer) -> None:
    checked = marker(project).read().get("checked", 0)
    if abs(time.time() - checked) >= project.settings.get(INTERVAL):
        from gitsentry.hosts.steps.saving import save

        save(project, answer, "interval", "", event.session)


def begin(project: Project, event: Event) -> None:
    client = describe(event.project_dir or project.repo.root) if event.host == "claude" else {}
    session_state.begin(project, event.session, **client)
