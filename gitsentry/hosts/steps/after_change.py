"""The steps after a call that may have changed files, which other calls need not load."""

from gitsentry.base.events import Answer, Event
from gitsentry.base.paths import real
from gitsentry.config.general import SMALL_BETS
from gitsentry.guard import bets, made, uncommitted
from gitsentry.hosts.steps import changes
from gitsentry.hosts.steps.step import AgentSteps
from gitsentry.orders import directives
from gitsentry.project import Project


def _begin_measuring(project: Project, event: Event, answer: Answer) -> None:
    if project.level >= SMALL_BETS:
        uncommitted.begin(project)


def _check_size(project: Project, event: Event, answer: Answer) -> None:
    """Tell the agent, once, that its change is no longer a small bet. Note what the call made."""
    if not event.tool or project.level < SMALL_BETS:
        return
    if not (text := bets.outgrown(project)):
        directives.fulfil(project, event.session, bets.DIRECTIVE)
    elif directives.issue(project, event.session, bets.DIRECTIVE, text):
        answer.context.append(text)
    made.confirm(project, event.session, event.tool, real(event.cwd))


STEPS: AgentSteps = {
    "size of change": _begin_measuring,
    "changes": changes.end_call,
    "guard": _check_size,
}
