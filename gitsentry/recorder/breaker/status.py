"""Which sessions are stopped. Each has one small file, which is all that a hook need read."""

import os
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from gitsentry.base import clock, disk
from gitsentry.base.state import State, file_name
from gitsentry.project import Project


class Trip(NamedTuple):
    session: str
    rule: str
    reason: str
    time: str
    host: str = ""
    savepoint: str = ""
    handoff: str = ""  # a record's id
    month: str = ""  # set when the month's budget alone is spent: the trip lapses with it
    month_of: str = ""
    spent: Mapping[str, Sequence[float]] = {}  # measure -> (its limit, what was used)

    @property
    def ends_at_prompt(self) -> bool:
        return self.rule == "loop" and self.host != "python"

    @property
    def remedy(self) -> str:
        if self.ends_at_prompt:
            return "A new prompt in that same session lets it go on."
        from shlex import quote

        return f"It goes on once a person runs `git sentry resume {quote(self.session)}`."

    @property
    def message(self) -> str:
        saved = f" The work is in save point {self.savepoint}." if self.savepoint else ""
        return f"The circuit breaker stopped this session: {self.reason}.{saved} {self.remedy}"

    def as_json(self) -> dict[str, Any]:
        return self._asdict() | {"remedy": self.remedy}


def in_force(stored: Mapping[str, Any] | None) -> Trip | None:
    if not stored or stored.get("month") not in ("", clock.iso()[:7]):
        return None
    return Trip(**{name: stored[name] for name in Trip._fields if name in stored})


def held(project: Project, session: str) -> Trip | None:
    return in_force(_marker(project, session).read())


def tripped(project: Project) -> list[Trip]:
    """Newest first."""
    found = (in_force(State(path).read()) for path in marker_files(project))
    return sorted(filter(None, found), key=lambda trip: trip.time, reverse=True)


def marker_files(project: Project) -> list[str]:
    folder = os.path.join(project.home, "trips")
    names = os.listdir(folder) if os.path.isdir(folder) else []
    return [os.path.join(folder, name) for name in names if name.endswith(".json")]


def mark(project: Project, trip: Trip, name: str = "") -> None:
    _marker(project, name or trip.session).write(trip._asdict(), durable=True)


def unmark(project: Project, name: str) -> None:
    disk.remove(_marker(project, name).path)


def _marker(project: Project, name: str) -> State:
    return State(os.path.join(project.home, "trips", f"{file_name(name)}.json"))
