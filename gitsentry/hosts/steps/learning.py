"""The steps by which a session fills the memory, and is told how to use it."""

from gitsentry.base import clock
from gitsentry.base.events import Answer, Event
from gitsentry.base.text import one_line
from gitsentry.config.general import EVERYTHING
from gitsentry.continuity.lessons import learn
from gitsentry.continuity.memorise import memorise
from gitsentry.hosts.installed import agents_state
from gitsentry.memory.embedding.models import pull_soon
from gitsentry.memory.new_commits import add_new_commits, start_following
from gitsentry.memory.settings import INJECT, SESSIONS
from gitsentry.project import Project
from gitsentry.recorder import bodies
from gitsentry.recorder.model import Prompt
from gitsentry.recorder.settings import BODY_LIMIT
from gitsentry.routing.delivery import Context

_WHEN_TO_REMEMBER = (
    "gitsentry keeps memory here. A decision with its reason, or a trap that the code does not "
    'show, reaches later sessions through `git sentry remember "…"` or the `remember` tool.'
)


def begin(project: Project, event: Event, answer: Answer) -> None:
    if project.level < EVERYTHING:
        return
    start_following(project)
    if event.source != "compact":
        pull_soon(project)
    is_set_up = agents_state(project).read() or agents_state(Project.user_wide(lenient=True)).read()
    if event.source != "resume" and bool(is_set_up) and project.settings.get(INJECT):
        answer.context.append(_WHEN_TO_REMEMBER)


def keep_rules(project: Project, event: Event, answer: Answer) -> None:
    if answer.decision or event.agent or not _remembers(project, event):
        return
    said = bodies.keep(event.text, project.settings.get(BODY_LIMIT), project.redact)
    for lesson in learn(project, event.session, [Prompt(clock.iso(), said)]):
        how = f"`git sentry forget {lesson.id}` drops it"
        answer.notices.append(f'gitsentry will remember "{one_line(lesson.text)}" ({how}).')
        with Context(project, event.session).telling() as told:
            told.append(lesson.id)


def keep_exchange(project: Project, event: Event, answer: Answer) -> None:
    if not event.agent and _remembers(project, event):
        memorise(project, [event.session], event.text if event.kind == "turn_end" else "")
        add_new_commits(project)


def _remembers(project: Project, event: Event) -> bool:
    return bool(event.session) and project.level >= EVERYTHING and project.settings.get(SESSIONS)
