"""Writing a record, and listing them."""

import time
from collections.abc import Iterable, Iterator

from gitsentry.brain.kinds import named_kinds
from gitsentry.brain.record import Record
from gitsentry.memory.remember import remember as remember
from gitsentry.project import Project


def log(project: Project, kinds: Iterable[str], session: str, limit: int | None) -> list[Record]:
    """Newest first."""
    return project.catalog.find(kinds=named_kinds(kinds), session=session, limit=limit)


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
