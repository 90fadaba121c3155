"""Writing a record, and listing them."""

import time
from collections.abc import Iterable, Iterator

from gitsentry.base.errors import SentryError
from gitsentry.brain.kinds import kinds_with, named_kinds
from gitsentry.brain.record import Record
from gitsentry.memory.classify import forbids_silently
from gitsentry.memory.facts import current
from gitsentry.memory.feedback import rate as rate
from gitsentry.memory.forget import forget as forget
from gitsentry.memory.remember import remember as remember
from gitsentry.project import Project

_DERIVED = ("supersedes", "related", "sketches", "cause", "negative", "valid_from", "memory_of")


def log(project: Project, kinds: Iterable[str], session: str, limit: int | None) -> list[Record]:
    """Newest first."""
    return project.catalog.find(kinds=named_kinds(kinds), session=session, limit=limit)


def in_force(project: Project, kinds: Iterable[str], limit: int, before: str = "") -> list[Record]:
    """Newest first; by default what was written down. `before` is the last id of a page."""
    wanted = named_kinds(kinds) or kinds_with(writable=True, history=False, routed=True)
    last, found = project.catalog.resolve(before) if before else None, list[Record]()
    while len(found) < limit and (
        page := project.catalog.find(kinds=wanted, before=last, limit=200)
    ):
        found, last = found + current(project, page), page[-1]
    return found[:limit]


def correct(project: Project, id: str, text: str) -> Record:
    """A record with this text takes the place of the other, and keeps its terms and audience."""
    old = project.catalog.resolve(id.strip())
    if not current(project, [old]):
        raise SentryError(
            f"{old.id} is no longer in force", "`git sentry show` finds its successor."
        )
    data = {name: value for name, value in old.data.items() if name not in _DERIVED}
    kept = {name: getattr(old, name) for name in ("kind", "files", "tags", "severity", "key")}
    negative = forbids_silently(old)
    return remember(project, text, supersedes=[old.id], negative=negative, data=data, **kept)


def follow(
    project: Project, kinds: Iterable[str], session: str, limit: int | None
) -> Iterator[Record]:
    """The last `limit`, oldest first, and then each new one as it comes."""
    wanted, (generation, last) = named_kinds(kinds), project.catalog.position()
    yield from reversed(found := log(project, wanted, session, limit))
    shown = {record.id for record in found}
    while True:
        time.sleep(0.25)
        if (now := project.catalog.position())[0] != generation:  # rebuilt, so numbered anew
            generation, last = now
        for arrival, record in project.catalog.arrivals(last):
            last = arrival
            matches = record.kind in (wanted or [record.kind]) and session in ("", record.session)
            if matches and not record.erased and record.id not in shown:
                yield record
