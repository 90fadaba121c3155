"""Whether the team index answers."""

from collections.abc import Iterator
from functools import partial

from gitsentry.base.checks import Check
from gitsentry.base.errors import SentryError
from gitsentry.memory.team.settings import URL
from gitsentry.project import Project


def check(project: Project) -> Iterator[Check]:
    if not project.settings.get(URL):
        return
    try:  # these need psycopg, which is optional
        from gitsentry.memory.team.membership import status
        from gitsentry.memory.team.publish import publish

        found = status(project)
    except SentryError as error:
        yield Check("team index", "warn", error.cause, error.remedy)
        return
    if found.behind:
        detail, remedy = f"{found.server} lacks recent records", "Run `git sentry team publish`."
        yield Check("team index", "warn", detail, remedy, partial(publish, project))
    else:
        role = f"publishing as {found.name}" if found.publishing else "searching only"
        yield Check("team index", "ok", f"{found.server}, {role}")
