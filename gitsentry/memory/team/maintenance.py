"""Publishing in the background, so that a server that is down delays nothing."""

from gitsentry.errors import SentryError
from gitsentry.memory.team.settings import PUBLISH
from gitsentry.project import Project, redact


def maintain(project: Project) -> None:
    if project.is_global or not project.settings.get(PUBLISH):
        project.clear_fault("team index")
        return
    try:
        from gitsentry.memory.team.publish import publish

        publish(project)
    except SentryError as error:
        project.report_fault("team index", redact(str(error)))
