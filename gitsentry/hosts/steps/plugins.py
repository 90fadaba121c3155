"""Monitors judge prompts and tool calls; integrations hear of blocks and ends at once."""

from gitsentry.base.events import Answer, Event, GitHook
from gitsentry.plugins.settings import ENABLED, MONITOR_TIMEOUT
from gitsentry.project import Project


def monitor(project: Project, event: Event, answer: Answer) -> None:
    if not project.settings.get(ENABLED):
        return
    from gitsentry.plugins.run import call_all

    timeout = project.settings.get(MONITOR_TIMEOUT)
    monitors = call_all(project, "monitor", timeout, event=event)
    for name, verdict, error in monitors if answer.decision != "deny" else ():
        if error:
            answer.notices.append(f"gitsentry: the plugin {name} failed: {error}")
        elif verdict:
            act = {"note": answer.context.append, "ask": answer.ask, "deny": answer.deny}
            act[verdict["action"]](f"gitsentry plugin {name}: {verdict['reason']}")
    deliver_if_blocked(project, event, answer)


def deliver_if_blocked(project: Project, event: Event | GitHook, answer: Answer) -> None:
    if answer.decision:
        deliver(project, event, answer)


def deliver(project: Project, event: Event | GitHook, answer: Answer) -> None:
    if any(entry.startswith("integration:") for entry in project.settings.get(ENABLED)):
        project.spawn("plugin", "deliver")
