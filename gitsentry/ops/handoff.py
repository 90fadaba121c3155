"""Writing, showing and closing handoffs."""

from collections.abc import Sequence
from typing import Any

from gitsentry.base.errors import SentryError
from gitsentry.continuity.handoff import render
from gitsentry.continuity.handoff.document import Handoff
from gitsentry.continuity.handoff.pending import finish, pending
from gitsentry.continuity.handoff.write import write_handoff
from gitsentry.project import Project, current_session


def handoff(
    project: Project, message: str = "", remaining: Sequence[str] = (), *, session: str = ""
) -> dict[str, Any]:
    """Write a handoff. The result's `prompt` can be pasted into any agent."""
    session = session or current_session()
    record = write_handoff(project, session=session, message=message, remaining=remaining)
    return _described(Handoff.of(record))


def show(project: Project, id: str = "") -> list[dict[str, Any]]:
    """One handoff, or with no `id` the open ones of this branch."""
    return list(map(_described, _chosen(project, id)))


def done(project: Project, id: str = "", *, session: str = "") -> list[str]:
    """Stop delivering one handoff, or all of this branch. Returns their ids."""
    chosen = _chosen(project, id)
    finish(project, chosen, session or current_session())
    return [handoff.id for handoff in chosen]


def _chosen(project: Project, id: str) -> list[Handoff]:
    if not id:
        return pending(project, project.repo.head().branch)
    if (record := project.catalog.resolve(id)).kind != "handoff":
        raise SentryError(f"{id} is not a handoff", "`git sentry handoff --show` lists open ones.")
    return [Handoff.of(record)]


def _described(handoff: Handoff) -> dict[str, Any]:
    return handoff._asdict() | {"prompt": render.continuation_prompt(handoff)}
