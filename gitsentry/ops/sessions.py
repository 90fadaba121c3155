"""Recorded sessions and what they cost."""

import time
from collections.abc import Iterator
from datetime import date, timedelta
from itertools import islice
from typing import Any, Literal, NamedTuple

from gitsentry.base import clock
from gitsentry.base.dates import boundary
from gitsentry.base.errors import SentryError, describe
from gitsentry.base.text import one_line
from gitsentry.project import Project
from gitsentry.recorder import read
from gitsentry.recorder.breaker import settings as breaker
from gitsentry.recorder.breaker import trips
from gitsentry.recorder.breaker.status import Trip, held
from gitsentry.recorder.evidence import requests
from gitsentry.recorder.maintenance import catch_up
from gitsentry.recorder.settings import TRACE_ENDPOINT
from gitsentry.recorder.stats import Grouping, Month, Spend, month, spend

Period = Literal["month", "last", "7d", "30d", "90d"]


class Stats(NamedTuple):
    total: Spend
    by_day: list[Spend]
    by_model: list[Spend]
    by_branch: list[Spend]
    by_agent: list[Spend]
    month: Month


class Titled(NamedTuple):
    summary: read.Summary
    title: str  # what it was first asked
    stopped: bool  # by the breaker, and not yet resumed

    def as_json(self) -> dict[str, Any]:
        more = {"tokens": self.summary.tokens, "title": self.title, "stopped": self.stopped}
        return self.summary._replace(transcript="")._asdict() | more


def stats(project: Project, *, since: str = "", until: str = "") -> Stats:
    """The UTC days of `since` and `until` are both included."""
    since, until = boundary(since), boundary(until, end=True)
    catch_up(project)

    def by(grouping: Grouping | None) -> list[Spend]:
        return spend(project, grouping, since=since, until=until)

    total = next(iter(by(None)), Spend())
    return Stats(total, by("day"), by("model"), by("branch"), by("agent"), month(project))


def spending(project: Project, period: Period) -> dict[str, Any]:
    """`stats` for this calendar month, the last one or some recent days, and those UTC days."""
    end = date.fromisoformat(clock.iso()[:10])
    if period == "last":
        end = end.replace(day=1) - timedelta(1)
    length = int(period[:-1]) if period.endswith("d") else end.day
    days = [str(end - timedelta(back)) for back in reversed(range(length))]
    found = stats(project, since=f"{days[0]}T00:00:00Z", until=f"{end}T23:59:59Z")
    limit = project.settings.get(breaker.MAX_COST) or None
    return found._asdict() | {"days": days, "session_limit": limit}


def sessions(project: Project, *, since: str = "", **filters: Any) -> list[read.Summary]:
    """The most recently active first. `filters` are those of `recorder.read.sessions`."""
    catch_up(project)
    return read.sessions(project, since=boundary(since), **filters)


def titled(project: Project, query: str = "", *, limit: int, offset: int = 0) -> list[Titled]:
    """With `query`, those that have each word in a prompt, or in their id, agent or branch."""
    if words := query.casefold().split():
        found = list(islice(_matching(project, words), offset, offset + limit))
    else:
        found = sessions(project, limit=limit, offset=offset)
    return [with_title(project, session) for session in found]


def with_title(project: Project, session: read.Summary) -> Titled:
    return Titled(session, title_of(project, session.id), bool(held(project, session.id)))


def title_of(project: Project, session: str) -> str:
    prompts = read.prompts(project, session)
    asked = requests(prompts) or [prompt.text for prompt in prompts]
    # A program has no prompts: its task is in its first request.
    asked = asked or [turn.input for turn in read.turns(project, session, limit=1)]
    return one_line(asked[0], 200) if asked else ""


def _matching(project: Project, words: list[str]) -> Iterator[read.Summary]:
    for one in sessions(project):
        asked = [p.text for p in read.prompts(project, one.id)] or [title_of(project, one.id)]
        text = "\n".join((one.id, one.name, one.host, one.branch, one.model, *asked)).casefold()
        if all(word in text for word in words):
            yield one


def at_work_lately(project: Project) -> list[str]:
    """The agents whose files a restore might change under them."""
    since = clock.iso(time.time() - 300)
    lately = read.sessions(project, since=since, worktree=project.repo.worktree, hooked=True)
    return [session.name for session in lately if not session.ended]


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
