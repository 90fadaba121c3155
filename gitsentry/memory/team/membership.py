"""Who publishes to a team index."""

from typing import NamedTuple

from gitsentry.memory.team.postgres import TeamIndex
from gitsentry.memory.team.publish import own_part, repository_name, server
from gitsentry.memory.team.settings import publishes
from gitsentry.project import Project


class Member(NamedTuple):
    name: str
    records: int
    embedded: int


class TeamStatus(NamedTuple):
    server: str
    publishing: bool
    name: str  # empty unless publishing
    behind: bool
    repositories: list[Member]


def status(project: Project) -> TeamStatus:
    publishing, index = publishes(project), TeamIndex(server(project))
    return TeamStatus(
        index.server.label,
        publishing,
        repository_name(project) if publishing else "",
        publishing and own_part(project).cursor() != project.catalog.position(),
        [Member(name, *counts) for name, counts in index.repositories().items()],
    )
