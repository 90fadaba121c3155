"""Joining a team index, and leaving it."""

from gitsentry.base.errors import SentryError
from gitsentry.memory.embedding.models import pull_on_first_use
from gitsentry.memory.index.refresh import Progress
from gitsentry.memory.index.reindex import Indexed
from gitsentry.memory.team.membership import TeamStatus
from gitsentry.memory.team.membership import status as status
from gitsentry.memory.team.postgres import TeamIndex
from gitsentry.memory.team.publish import own_part, publish, repository_name
from gitsentry.memory.team.publish import server as server
from gitsentry.memory.team.server import Server, parameters
from gitsentry.memory.team.settings import NAME, PUBLISH, URL, publishes
from gitsentry.project import Project


def connect(project: Project, url: str) -> TeamStatus:
    """Check the server and remember it. Consent to publish does not carry over from another."""
    if parameters(url := url.strip()).get("password"):
        raise SentryError(
            "the URL holds a password, which git's config would keep in plain text",
            "Leave it out, and put it in ~/.pgpass or PGPASSWORD.",
        )
    TeamIndex(Server(url)).model()
    if url != project.settings.get(URL):
        project = _with(project, PUBLISH.key, "false")
    return status(_with(project, URL.key, url))


def start_publishing(project: Project, name: str = "", progress: Progress | None = None) -> Indexed:
    """The name is kept, so that a changed remote does not leave a second copy on the server."""
    TeamIndex(server(project)).model()
    pull_on_first_use(project)
    if (name := name.strip()) and publishes(project) and name != repository_name(project):
        raise SentryError(
            f"this repository already publishes as {repository_name(project)}",
            "Run `git sentry team withdraw` first.",
        )
    project = _with(project, NAME.key, name or repository_name(project))
    repository_name(project)
    return publish(_with(project, PUBLISH.key, "true"), progress=progress)


def withdraw(project: Project) -> str:
    """Stop publishing, and delete this repository's records from the server. Returns its name."""
    part = own_part(project)
    _with(project, PUBLISH.key, "false")
    part.withdraw()
    project.clear_fault("team index")
    return repository_name(project)


def _with(project: Project, key: str, value: str) -> Project:
    project.repo.run("config", "--local", "--replace-all", f"sentry.{key}", value)
    return Project(project.repo)
