"""What happened, newest first: changes and events, each with the prompt that it served."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any, NamedTuple

from gitsentry.base import clock
from gitsentry.base.errors import SentryError
from gitsentry.base.text import one_line
from gitsentry.brain.kinds import kinds_with
from gitsentry.brain.record import Record
from gitsentry.changes import timeline as changes
from gitsentry.changes.labels import label
from gitsentry.changes.model import Change, Step
from gitsentry.changes.reasons import Reasons
from gitsentry.changes.settle import settle_changes
from gitsentry.memory.facts import standings
from gitsentry.project import Project
from gitsentry.recorder import read
from gitsentry.savepoints.points import worktree_key

CHANGE = "change"
EVENT_KINDS = kinds_with(event=True)
KINDS = (CHANGE, *EVENT_KINDS)
_OF_A_RESTORE = ("restore", "restored")  # its record stands for these save points
_INCIDENTAL = ("after", "look", "watch")  # these say nothing that their changes do not
_MOST_BATCHES = 20  # read for one page, however few of their records it shows
Row = dict[str, Any]


class Page(NamedTuple):
    items: list[Row]
    next: str  # the `before` of the following page


def timeline(
    project: Project,
    kinds: Sequence[str] = KINDS,
    session: str = "",
    before: str = "",
    limit: int = 50,
) -> Page:
    """About `limit` rows. Among changes, a save point has a row only if it tells something more."""
    stored = [k for k in EVENT_KINDS if k in kinds or (k == "savepoint" and CHANGE in kinds)]
    last = project.catalog.resolve(before) if before else None
    if "savepoint" in stored and not project.is_global:
        settle_changes(project, patient=True)
    rows, items = _Rows(project), list[Row]()
    for _ in range(_MOST_BATCHES if stored else 0):
        batch = project.catalog.find(kinds=stored, session=session, before=last, limit=limit + 1)
        for record, own in zip(batch, rows.of(batch, with_changes=CHANGE in kinds), strict=True):
            if last and len(items) >= limit:
                return Page(items, last.id)
            items += (row for row in own if row["kind"] in kinds and _is_of(row, session))
            last = record
        if len(batch) <= limit:
            return Page(items, "")
    return Page(items, last.id if last and stored else "")


def event(project: Project, id: str) -> Row:
    """One row by its id. A change comes with what the agent said of it."""
    rows = _Rows(project)
    if id.startswith(f"{CHANGE}:"):
        change = changes.named(project, id.partition(":")[2])[0]
        row = rows.change(change)
        said = Reasons(project).of(change.step).explanation if change.step else ""
        return row | {CHANGE: row[CHANGE] | {"explanation": said}}
    record = project.catalog.resolve(id)
    if record.kind not in EVENT_KINDS:
        raise SentryError(f"{id} {'was erased' if record.erased else 'is no event'}")
    return rows.record(record)


def _is_of(row: Row, session: str) -> bool:
    return not session or row.get("session") == session


class _Rows:
    """Reads each session once."""

    def __init__(self, project: Project) -> None:
        self._project, self._reasons = project, Reasons(project)
        self._here = "" if project.is_global else worktree_key(project)
        self._is_recorded = cache(lambda id: bool(id and read.summary(project, id)))
        self._known_until = cache(lambda key: changes.worked_out_until(project, key))
        self._prompt_of = cache(self._prompt)

    def of(self, records: Sequence[Record], *, with_changes: bool) -> Iterator[list[Row]]:
        """The rows for each record. A save point that was named later has two records."""
        points = {str(r.data.get("id")): r for r in records if r.kind == "savepoint"}
        led_to = defaultdict(list)
        for change in changes.leading_to(self._project, points):
            if change.cause != "restore":  # its record stands for it
                led_to[points[change.after].id].append(change)
        standing = standings(self._project, [r for r in records if r.kind == "handoff"])
        for record in records:
            causes, reason = led_to[record.id], record.data.get("reason")
            hidden = standing.get(record.id) == "forgotten"
            if with_changes and record.kind == "savepoint" and reason != "manual":
                named_later = points[str(record.data.get("id"))] is not record
                hidden = not named_later and (bool(causes) or self._says_nothing(record))
            rows = list(map(self.change, causes))
            led_to_it = "; ".join(row["text"] for row in rows)
            yield rows if hidden else [self.record(record) | {"led_to_it": led_to_it}, *rows]

    def _says_nothing(self, point: Record) -> bool:
        """While a call runs, later changes have no cause yet, and their save points stand in."""
        reason, worktree = point.data.get("reason"), str(point.data.get("worktree"))
        if reason in _INCIDENTAL:
            return point.time <= clock.iso((self._known_until(worktree) + 1) / 1000)
        return reason in _OF_A_RESTORE

    def record(self, record: Record) -> Row:
        prompt = changes.prompt_at(self._project, record.session, record.time)
        return record.as_json() | self._context(
            Step(record.session, time=record.time, prompt=prompt)
        )

    def change(self, change: Change) -> Row:
        text = label(change, self._reasons)
        return {
            "id": f"{CHANGE}:{change.id}",
            "kind": CHANGE,
            "time": change.time,
            "text": text if change.step else text[:1].upper() + text[1:],
            "session": change.session,
            "files": change.paths,
            CHANGE: change.as_json() | {"here": change.worktree == self._here},
        } | self._context(change.step or Step(""))

    def _context(self, step: Step) -> Row:
        prompt = None
        if step.prompt:
            text = one_line(self._reasons.prompt_text(step), 1000)
            prompt = self._prompt_of(step.session, step.prompt) | {"text": text}
        return {"prompt": prompt, "recorded": self._is_recorded(step.session)}

    def _prompt(self, session: str, id: str) -> Row:
        led_to = changes.find(
            self._project, worktree=self._here, session=session, prompt=id, limit=1
        )
        return {"id": id, "changed": bool(led_to)}
