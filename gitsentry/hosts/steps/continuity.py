"""Wakes a session up, watches its context, and leaves a handoff when it ends."""

from gitsentry.base.events import Answer, Event
from gitsentry.config.general import CONTEXT_HEALTH
from gitsentry.project import Project


def session_start(project: Project, event: Event, answer: Answer) -> None:
    from gitsentry.continuity.wake.briefing import wake
    from gitsentry.hosts.claude_client import memory_file
    from gitsentry.hosts.installed import broken_hooks
    from gitsentry.routing.delivery import mark_delivered

    if event.session:
        _begin(project, event)
    has_memory = event.host == "claude" and event.transcript
    briefing = wake(
        project,
        session=event.session,
        source=event.source or "startup",
        broken_hooks=broken_hooks(project),
        host_notes=[memory_file(event.transcript)] if has_memory else [],
    )
    if briefing.items:
        answer.context.append(f"From gitsentry, most urgent first:\n{briefing}")
        mark_delivered(project, event.session, [item.id for item in briefing.items if item.id])


def before_tool(project: Project, event: Event, answer: Answer) -> None:
    from gitsentry.continuity.context.settings import BLOCK

    if not (event.tool and project.settings.get(BLOCK) and _watched(project, event)):
        return
    from gitsentry.continuity.context.pressure import refuse_when_full

    refuse_when_full(project, event.session, event.tool, answer)


def after_tool(project: Project, event: Event, answer: Answer) -> None:
    if not _watched(project, event):
        return
    from gitsentry.continuity.context.pressure import watch, watch_reads
    from gitsentry.continuity.handoff import session_state as visit
    from gitsentry.continuity.handoff import tasks

    known = visit.read(project, event.session)
    if "start" not in known or event.kind == "prompt":
        _begin(project, event)
        known = visit.read(project, event.session)
    if (tool := event.tool) and not tool.failed:
        if tool.name in tasks.TOOLS:
            tasks.note(project, event.session, tool)
        elif tool.reads:
            watch_reads(project, event.session, known, answer)
    watch(project, event.session, known, answer)


prompt = after_batch = after_tool


def turn_end(project: Project, event: Event, answer: Answer) -> None:
    if _watched(project, event) and event.text:
        from gitsentry.base import clock
        from gitsentry.continuity.handoff import session_state as visit

        visit.update(project, event.session, turn_ended=clock.iso())


def before_compact(project: Project, event: Event, answer: Answer) -> None:
    if _watched(project, event):
        from gitsentry.continuity.context.pressure import compacting

        compacting(project, event.session)


def session_end(project: Project, event: Event, answer: Answer) -> None:
    from gitsentry.recorder import read

    if _watched(project, event) and (summary := read.summary(project, event.session)):
        from gitsentry.continuity.handoff.close import close_session

        close_session(project, summary)


def _watched(project: Project, event: Event) -> bool:
    """A subagent has a context of its own, and hands nothing over."""
    return bool(event.session) and not event.agent and project.level >= CONTEXT_HEALTH


def _begin(project: Project, event: Event) -> None:
    from gitsentry.continuity.handoff import session_state as visit
    from gitsentry.hosts.claude_client import describe

    client = describe(event.project_dir or project.repo.root) if event.host == "claude" else {}
    visit.begin(project, event.session, **client)
