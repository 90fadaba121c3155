"""Copying one repository's knowledge to the team index. Git stays the truth."""

import re
from functools import cache
from weakref import WeakKeyDictionary

from gitsentry.base.errors import Refused, SentryError
from gitsentry.brain.kinds import for_team
from gitsentry.brain.record import Record
from gitsentry.config.general import SHARE_SESSIONS
from gitsentry.memory.index.refresh import Progress, follow, local_index
from gitsentry.memory.index.reindex import Indexed, reindex
from gitsentry.memory.team.postgres import TeamIndex
from gitsentry.memory.team.server import Server
from gitsentry.memory.team.settings import NAME, URL, publishes
from gitsentry.project import Project

MAX_NAME = 200
_BATCH = 500
_servers: "WeakKeyDictionary[Project, Server]" = WeakKeyDictionary()


def server(project: Project) -> Server:
    if project not in _servers:
        if not (url := project.settings.get(URL)):
            raise SentryError("no team index is set up", "Run `git sentry team connect URL`.")
        _servers[project] = Server(url)
    return _servers[project]


def own_part(project: Project) -> TeamIndex:
    opted_in, me = project.settings.get(SHARE_SESSIONS), cache(project.user_name)

    def shown(record: Record) -> Record | None:
        part = for_team(record, opted_in=opted_in)
        return part and part._replace(teammate=part.teammate or me())

    generation = project.catalog.position()[0]
    return TeamIndex(server(project), repository_name(project), generation, shown)


def repository_name(project: Project) -> str:
    """The setting; else the path of `origin`; else the first commit. Clones agree on each."""
    name = project.settings.get(NAME)
    if not name and (origin := project.repo.config(r"^remote\.origin\.url$")):
        remote = re.match(r"(?:[\w+]+://[^/]+/|[^/:]{2,}:(?!//))([^?#]+)", origin[-1][1])
        name = remote[1].strip("/").removesuffix(".git") if remote else ""
    if not name and project.repo.resolve("HEAD"):
        first = project.repo.text("rev-list", "--first-parent", "--max-parents=0", "HEAD", "--")
        name = f"repository-{first[:10]}"
    if not 0 < len(name) <= MAX_NAME or name in ("project", "global"):
        remedy = (
            f"Give it one of up to {MAX_NAME} characters: `git sentry team publish --name NAME`."
        )
        raise SentryError("this repository has no usable name for the team index", remedy)
    return name


def publish(
    project: Project, *, rebuild: bool = False, progress: Progress | None = None
) -> Indexed:
    """Send what the server lacks: text first, then the vectors of the local index."""
    if not publishes(project):
        raise Refused("this brain does not publish to a team index", "See `git sentry team -h`.")
    team = own_part(project)
    if rebuild:
        team.withdraw()
    follow(project, team)
    note = reindex(project, update=True, progress=progress).note
    local = local_index(project)
    if (model := local.model()) and team.model() not in ("", model):
        note = "the team index holds another model's vectors. Use the same `model.name`."
    elif model and (waiting := team.unembedded()):
        # A vector is made from the whole text, and gives some of it away.
        records = project.catalog.get_many(waiting)
        opted_in = project.settings.get(SHARE_SESSIONS)
        kept = {id for id, r in records.items() if for_team(r, opted_in=opted_in) != r}
        ids = [id for id in waiting if id not in kept]
        for start in range(0, len(ids), _BATCH):
            width, packed = local.passages(ids[start : start + _BATCH], model)
            if packed:
                team.store_vectors(model, width, {waiting[id]: rows for id, rows in packed.items()})
        if len(ids) >= _BATCH:
            team.server.analyze()
    project.clear_fault("team index")
    return Indexed(*team.repositories().get(repository_name(project), (0, 0)), note)
