"""A project at a glance, and whether anything has happened since the last one."""

import os
import time
from typing import Any, NamedTuple

from gitsentry.base import clock
from gitsentry.changes.calls import under_way
from gitsentry.changes.live import live_sessions
from gitsentry.ops.sessions import Titled, title_of, titled
from gitsentry.project import Project
from gitsentry.recorder import read
from gitsentry.recorder.breaker.status import tripped
from gitsentry.recorder.stats import Month, month
from gitsentry.savepoints import points


class Glance(NamedTuple):
    name: str
    branch: str | None
    is_repository: bool
    session: Titled | None  # the one that was active last
    at_work: int  # live sessions
    month: Month
    point: points.SavePoint | None
    recent: dict[str, int]  # risks and blocks of the last 24 hours, up to 1,000 of each
    trips: list[dict[str, Any]]


def glance(project: Project) -> Glance:
    yesterday = clock.iso(time.time() - 86400)
    recent = {
        kind: len(project.catalog.find(kinds=[kind], since=yesterday, order="time", limit=1000))
        for kind in ("risk", "block")
    }
    session = next(iter(titled(project, limit=1)), None)
    trips = [
        trip.as_json()
        | {"title": title_of(project, trip.session), "ends_at_prompt": trip.ends_at_prompt}
        for trip in tripped(project)
    ]
    return Glance(
        "User-wide" if project.is_global else os.path.basename(project.repo.root),
        None if project.is_global else project.repo.head().branch,
        not project.is_global,
        session,
        len({live.id for live in live_sessions(project)}),
        month(project),
        points.latest(project),
        recent,
        trips,
    )


def pulse(project: Project) -> object:
    """Differs from its last value when there is something new to show."""
    latest = [(s.id, s.last_activity, s.turns, s.calls) for s in read.sessions(project, limit=1)]
    stopped = [trip.session for trip in tripped(project)]
    at_work = sorted(live.id for live in live_sessions(project))
    busy = not project.is_global and under_way(project)
    return project.catalog.position(), latest, stopped, at_work, busy, month(project)
