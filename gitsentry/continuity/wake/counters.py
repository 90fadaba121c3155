"""Counters that outlive a session: ticks, retry budgets and open loops.

Each change is a record, so replicas merge by union. A counter is the records since its last
closing, in time order. The folded result is cached and only caught up.
"""

import time
from collections.abc import Iterable
from typing import Any, NamedTuple

from gitsentry.base import clock
from gitsentry.base.errors import Refused, SentryError
from gitsentry.brain.record import Record
from gitsentry.continuity.wake.settings import ATTEMPTS, STEP_BACK_AFTER
from gitsentry.project import Project

MAX_NAME = 200
_CATCH_UP = 2000  # past this many new records of any kind, folding the counters anew is quicker


class Counter(NamedTuple):
    kind: str  # tick, attempt or loop
    name: str
    total: int = 0
    budget: int = 0
    time: str = ""  # of the last change
    note: str = ""

    @property
    def spent(self) -> bool:
        return 0 < self.budget <= self.total

    def as_json(self) -> dict[str, Any]:
        fields = {"count" if name == "total" else name: v for name, v in self._asdict().items()}
        return fields | {"spent": self.spent}


def open_counters(project: Project) -> list[Counter]:
    with project.state("counters").edit() as cache:
        _catch_up(project, cache)
        return [_with_budget(project, Counter(*fields)) for fields in cache["open"].values()]


def tick(project: Project, *, session: str = "") -> Counter:
    """Count one cycle of work."""
    return _change(project, "tick", "", session)


def thought(project: Project, text: str = "", *, session: str = "") -> Counter:
    """The agent stepped back, so the ticks start again. Its conclusion is kept as a note."""
    if text.strip():
        project.ledger.append(Record("note", text.strip(), session=session, tags=("thought",)))
    return _change(project, "tick", "", session, closes=True)


def attempt(
    project: Project, task: str, budget: int = 0, *, note: str = "", session: str = ""
) -> Counter:
    """Count one try at a task. The try is over budget when `total` exceeds `budget`."""
    return _change(project, "attempt", task, session, budget=budget, note=note)


def touch(project: Project, loop: str, *, note: str = "", session: str = "") -> Counter:
    """Open a loop, or say that it was looked after."""
    return _change(project, "loop", loop, session, note=note)


def close(project: Project, kind: str, name: str, *, session: str = "") -> Counter:
    """End an `attempt` or a `loop`. Using its name again starts from zero."""
    return _change(project, kind, name, session, closes=True)


def _change(
    project: Project,
    kind: str,
    name: str,
    session: str,
    *,
    closes: bool = False,
    budget: int = 0,
    note: str = "",
) -> Counter:
    name = project.redact(" ".join(name.split())) if name else ""
    if kind != "tick" and not 0 < len(name) <= MAX_NAME:
        raise SentryError(f"a name needs 1 to {MAX_NAME} characters", "Put detail in -m.")
    key = f"{kind}:{name.casefold()}"
    with project.state("counters").edit() as cache:
        _catch_up(project, cache)
        if closes and name and key not in cache["open"]:
            raise Refused(f"no {kind} named {name!r} is open", "`git sentry counters` lists them.")
        # A change must sort after all that it saw, even if another machine's clock runs ahead.
        now = max(time.time(), clock.epoch(cache["latest"]) + 0.001 if cache["latest"] else 0)
        data = {"name": name, "closes": closes, "budget": budget, "note": note.strip()[:500]}
        record = Record(
            "counter",
            f"{'Closed' if closes else 'Counted'} {kind} {name}".strip(),
            time=clock.iso(now),
            session=session,
            key=key,
            data={"v": 1} | {field: value for field, value in data.items() if value},
        )
        project.ledger.append(record, clean=not note)
        _catch_up(project, cache)
        return _with_budget(project, Counter(*cache["open"].get(key, (kind, name))))


def _with_budget(project: Project, counter: Counter) -> Counter:
    default = {"tick": STEP_BACK_AFTER, "attempt": ATTEMPTS}.get(counter.kind)
    if counter.budget or not default:
        return counter
    return counter._replace(budget=project.settings.get(default))


def _catch_up(project: Project, cache: dict[str, Any]) -> None:
    catalog = project.catalog
    generation, last = catalog.position()
    if cache.get("generation") == generation and last - cache["seen"] < _CATCH_UP:
        news = [pair for pair in catalog.arrivals(cache["seen"], _CATCH_UP) if pair[0] <= last]
        changes = [record for _, record in news if record.kind == "counter"]
        in_order = all(record.time > cache["latest"] for record in changes)
        if in_order and not any(record.kind == "erasure" for _, record in news):
            cache["seen"] = last
            _fold(cache, changes)
            return
    cache.update(generation=generation, seen=last, latest="", open={})
    _fold(cache, catalog.find(kinds=["counter"]))


def _fold(cache: dict[str, Any], records: Iterable[Record]) -> None:
    for record in sorted(records, key=lambda record: (record.time, record.clock, record.id)):
        kind, _, name = record.key.partition(":")
        if record.teammate or kind not in ("tick", "attempt", "loop"):
            continue
        cache["latest"] = record.time
        before = Counter(*cache["open"].pop(record.key, (kind, name)))
        if not record.data.get("closes"):
            budget = record.data.get("budget")
            cache["open"][record.key] = Counter(
                kind,
                str(record.data.get("name", name)),
                before.total + 1,
                budget if isinstance(budget, int) else before.budget,
                record.time,
                str(record.data.get("note", before.note)),
            )
