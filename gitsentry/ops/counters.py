"""Counting cycles, tries and open loops."""

import time

from gitsentry.base import clock
from gitsentry.base.errors import Refused, SentryError
from gitsentry.brain.record import Record
from gitsentry.continuity.wake.counters import Counter, catch_up, with_budget
from gitsentry.continuity.wake.counters import open_counters as open_counters
from gitsentry.project import Project, current_session

MAX_NAME = 200


def tick(project: Project) -> Counter:
    """Count one cycle of work."""
    return _change(project, "tick", "")


def thought(project: Project, text: str = "") -> Counter:
    """The agent stepped back, so the ticks start again. Its conclusion is kept as a note."""
    if text.strip():
        project.ledger.append(
            Record("note", text.strip(), session=current_session(), tags=("thought",))
        )
    return _change(project, "tick", "", closes=True)


def attempt(project: Project, task: str, budget: int = 0, *, note: str = "") -> Counter:
    """Count one try at a task. The try is over budget when `total` exceeds `budget`."""
    return _change(project, "attempt", task, budget=budget, note=note)


def touch(project: Project, loop: str, *, note: str = "") -> Counter:
    """Open a loop, or say that it was looked after."""
    return _change(project, "loop", loop, note=note)


def close(project: Project, kind: str, name: str) -> Counter:
    """End an `attempt` or a `loop`. Using its name again starts from zero."""
    return _change(project, kind, name, closes=True)


def _change(
    project: Project, kind: str, name: str, *, closes: bool = False, budget: int = 0, note: str = ""
) -> Counter:
    name = project.redact(" ".join(name.split())) if name else ""
    if kind != "tick" and not 0 < len(name) <= MAX_NAME:
        raise SentryError(f"a name needs 1 to {MAX_NAME} characters", "Put detail in -m.")
    key = f"{kind}:{name.casefold()}"
    with project.state("counters").edit() as cache:
        catch_up(project, cache)
        if closes and name and key not in cache["open"]:
            raise Refused(f"no {kind} named {name!r} is open", "`git sentry counters` lists them.")
        # A change must sort after all that it saw, even if another machine's clock runs ahead.
        now = max(time.time(), clock.epoch(cache["latest"]) + 0.001 if cache["latest"] else 0)
        data = {"name": name, "closes": closes, "budget": budget, "note": note.strip()[:500]}
        record = Record(
            "counter",
            f"{'Closed' if closes else 'Counted'} {kind} {name}".strip(),
            time=clock.iso(now),
            session=current_session(),
            key=key,
            data={"v": 1} | {field: value for field, value in data.items() if value},
        )
        project.ledger.append(record, clean=not note)
        catch_up(project, cache)
        return with_budget(project, Counter(*cache["open"].get(key, (kind, name))))
