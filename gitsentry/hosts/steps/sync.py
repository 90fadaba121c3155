"""Starting a sync in the background when an agent session starts and ends."""

from gitsentry.base.events import Answer, Event
from gitsentry.project import Project


def session_start(project: Project, event: Event, answer: Answer) -> None:
    if event.source != "compact":
        _start(project)


def session_end(project: Project, event: Event, answer: Answer) -> None:
    _start(project)


def _start(project: Project) -> None:
    from gitsentry.sync.settings import AUTO, GLOBAL_URL, URL

    get = project.settings.get
    if (get(URL) or get(GLOBAL_URL)) and get(AUTO):
        project.spawn("sync", "--background")
