"""Publishing in the background, so that a server that is down delays nothing."""

from gitsentry.base.errors import SentryError
from gitsentry.memory.index.refresh import follow
from gitsentry.memory.team.settings import publishes
from gitsentry.project import Project


def publish_soon(project: Project) -> None:
    if publishes(project):
        project.maintain_soon()


def publish_erasures(project: Project) -> str:
    """These do not wait for the background. Returns why the server may still hold the text."""
    if not publishes(project):
        return ""
    try:
        from gitsentry.memory.team.publish import own_part

        follow(project, own_part(project))
    except SentryError as error:
        return project.redact(error.cause)
    return ""


def maintain(project: Project) -> None:
    if not publishes(project):
        project.clear_fault("team index")
        return
    try:
        from gitsentry.memory.team.publish import publish

        publish(project)
    except SentryError as error:
        project.report_fault("team index", str(error))
