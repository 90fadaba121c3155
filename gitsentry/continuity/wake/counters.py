"""Counters that outlive a session: ticks, retry budgets and open loops.

Each change is a record, so replicas merge by union. A counter is the records since its last
closing, in time order. The folded result is cached and only caught up.
"""

from collections.abc import Iterable
from typing import Any, NamedTuple

from gitsentry.brain.record import Record
from gitsentry.continuity.wake.settings import ATTEMPTS, STEP_BACK_AFTER
from gitsentry.project import Project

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
        catch_up(project, cache)
        return [with_budget(project, Counter(*fields)) for fields in cache["open"].values()]


def with_budget(project: Project, counter: Counter) -> Counter:
    default = {"tick": STEP_BACK_AFTER, "attempt": ATTEMPTS}.get(counter.kind)
    if counter.budget or not default:
        return counter
    return counter._replace(budget=project.settings.get(default))


def catch_up(project: Project, cache: dict[str, Any]) -> None:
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
