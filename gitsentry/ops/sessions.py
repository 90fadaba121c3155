"""Recorded sessions and what they cost."""

from typing import Any, NamedTuple

from gitsentry.base.dates import boundary
from gitsentry.base.errors import SentryError, describe
from gitsentry.project import Project
from gitsentry.recorder import read
from gitsentry.recorder.breaker import trips
from gitsentry.recorder.breaker.status import Trip
from gitsentry.recorder.maintenance import catch_up
from gitsentry.recorder.settings import TRACE_ENDPOINT
from gitsentry.recorder.stats import Grouping, Month, Spend, month, spend


class Stats(NamedTuple):
    total: Spend
    by_day: list[Spend]
    by_model: list[Spend]
    by_branch: list[Spend]
    by_agent: list[Spend]
    month: Month


def stats(project: Project, *, since: str = "", until: str = "") -> Stats:
    """The UTC days of `since` and `until` are both included."""
    since, until = boundary(since), boundary(until, end=True)
    catch_up(project)

    def by(grouping: Grouping | None) -> list[Spend]:
        return spend(project, grouping, since=since, until=until)

    total = next(iter(by(None)), Spend())
    return Stats(total, by("day"), by("model"), by("branch"), by("agent"), month(project))


def sessions(project: Project, *, since: str = "", **filters: Any) -> list[read.Summary]:
    """The most recently active first. `filters` are those of `recorder.read.sessions`."""
    catch_up(project)
    return read.sessions(project, since=boundary(since), **filters)


def resume(project: Project, session: str = "") -> list[Trip]:
    catch_up(project)
    return trips.resume(project, session)


def send_spans(project: Project) -> int:
    """Hooks run this detached, so a failure is also kept for `wake` and `doctor`."""
    if not (endpoint := project.settings.get(TRACE_ENDPOINT)):
        raise SentryError("no collector is set", f"Set {TRACE_ENDPOINT.key}.")
    try:
        from gitsentry.recorder.tracing.send import send_traces

        sent = send_traces(project, endpoint)
    except SentryError as error:
        project.report_fault("tracing", describe(error))
        raise
    project.clear_fault("tracing")
    return sent
