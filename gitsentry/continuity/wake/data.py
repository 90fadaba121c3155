"""Declared checks on data files: a date gone stale, a status that is blocked."""

import time
from collections.abc import Callable, Iterator
from operator import itemgetter
from typing import Any, NamedTuple

from gitsentry.base import dates, disk
from gitsentry.base.errors import SentryError, describe
from gitsentry.base.scrub import Redact
from gitsentry.base.text import one_line, plural, some
from gitsentry.base.units import duration
from gitsentry.config.setting import boolean, choice, string, strings
from gitsentry.config.tables import Table, fields
from gitsentry.continuity.wake import rows
from gitsentry.continuity.wake.settings import DATA_CHECKS
from gitsentry.orders.documents import inside
from gitsentry.project import Project

_NO_DATE = ("", "-", "n/a", "na", "none", "null", "nan")

MAX_FILE = 32 << 20
SECONDS = 5  # of reading in one wake; files that were read once are remembered until they change
_KEPT = 100


class DataCheck(NamedTuple):
    file: str = ""
    date_field: str = ""
    max_age: float = 0
    each_row: bool = False
    date_order: str = ""
    status_field: str = ""
    blocked: tuple[str, ...] = ("blocked",)
    done: tuple[str, ...] = ("done", "closed")
    id_field: str = ""
    then: str = ""  # what to do about a finding


_PARSERS: dict[str, Callable[[object], Any]] = dict.fromkeys(DataCheck._fields, string) | {
    "max_age": duration,
    "each_row": boolean,
    "date_order": choice("day-first", "month-first"),
    "blocked": strings,
    "done": strings,
}


def parse(table: Table) -> DataCheck:
    given = fields(table, _PARSERS)
    check = DataCheck(**given)
    if not check.file or not (check.date_field or check.status_field):
        raise ValueError("it needs file, and date_field or status_field")
    if bool(check.date_field) != bool(check.max_age):
        raise ValueError("date_field and max_age go together")
    if "blocked" in given and not check.status_field:
        raise ValueError("blocked needs status_field")
    return check._replace(file=check.file.replace("\\", "/"))


def findings(project: Project) -> Iterator[str]:
    """A check that cannot be made is a finding too."""
    if not (declared := project.settings.get(DATA_CHECKS)):
        return
    state = project.state(f"data-checks-{project.repo.worktree}")
    known, kept, end = state.read(), {}, time.process_time() + SECONDS
    for number, table in enumerate(declared, 1):
        try:
            check = parse(table)
        except ValueError as error:
            yield f"[[data_checks]] number {number} is not in force: {error}"
            continue
        if not (path := inside(project.repo, check.file)):
            yield f"{check.file} was not checked: there is no such file in the repository"
            continue
        key = repr((check, disk.stamp(path)))
        if key not in known and time.process_time() > end:
            yield f"{check.file} was not checked yet: `git sentry wake` goes on with it"
            continue
        known[key] = kept[key] = known.get(key) or _survey(check, path, project.redact)
        if verdicts := list(_verdicts(check, kept[key], time.time())):
            yield f"{check.file}: {'; '.join(verdicts)}" + (f". {check.then}" if check.then else "")
    if kept != state.read():
        state.write(kept)


def _survey(check: DataCheck, path: str, redact: Redact) -> dict[str, Any]:
    """All that the verdicts need, whatever the time is then."""
    names = (check.id_field, check.status_field, check.date_field)
    wanted = [name for name in names if name]
    spread = itemgetter(*(wanted.index(name) if name else -1 for name in names))
    latest: dict[object, tuple[int, str, str, float | None]] = {}
    try:
        table = rows.read(check.file, disk.read_text(path, MAX_FILE), wanted)
        spellings = {values[-1] for _, values in table} if check.date_field else set()
        order = check.date_order or dates.order_shown(spellings)
        moments: dict[str, float | None] = {}
        for line, values in table:
            id, status, date = spread([*values, ""])
            try:
                when = moments[date] = moments.get(date) or _seconds(date, order)
            except ValueError as error:
                raise ValueError(f"line {line}: {one_line(redact(date), 40)!r} {error}") from None
            rival = latest.get(id or line)
            if not (rival and rival[3] and when and when < rival[3]):
                latest[id or line] = (line, id, status.casefold(), when)
    except (ValueError, SentryError, OSError) as error:
        said = str(error) if isinstance(error, ValueError) else describe(error)
        return {"error": said.replace(path, "it")}

    def label(line: int, id: str) -> str:
        return one_line(redact(id), 40) if id else f"line {line}"

    blocked, done = ({word.casefold() for word in words} for words in (check.blocked, check.done))
    stuck = [(line, id) for line, id, status, _ in latest.values() if status in blocked]
    dated = [(w, n, id) for n, id, status, w in latest.values() if w and status not in done]
    return {
        "newest": max(filter(None, moments.values()), default=None),
        "oldest": [[w, label(n, id)] for w, n, id in sorted(dated)[: _KEPT * check.each_row]],
        "blocked": [label(*row) for row in stuck[:3]],
        "blocked_count": len(stuck),
    }


def _verdicts(check: DataCheck, survey: dict[str, Any], now: float) -> Iterator[str]:
    if "error" in survey:
        yield f"not checked: {survey['error']}"
        return
    if count := survey["blocked_count"]:
        named = ", ".join(survey["blocked"]) + (", …" if count > 3 else "")
        status = " or ".join(check.blocked)
        yield f"{check.status_field} is {status} in {plural(count, 'row')} ({named})"
    if check.date_field and survey["newest"] is None:
        yield f"no row has a date in {check.date_field}"
    elif check.each_row:
        if stale := [name for when, name in survey["oldest"] if now - when > check.max_age]:
            more = " or more" * (len(stale) == _KEPT)
            yield f"{check.date_field} is stale for {some(stale, 3)}{more}"
    elif check.date_field and now - survey["newest"] > check.max_age:
        day = time.strftime("%Y-%m-%d", time.localtime(survey["newest"]))
        yield f"stale, the newest {check.date_field} is {day}"


def _seconds(date: str, order: str) -> float | None:
    if date.lower() in _NO_DATE:
        return None
    try:
        return dates.moment(date, order=order, end=True).timestamp()
    except dates.Ambiguous:
        raise ValueError('is ambiguous: set date_order = "day-first" or "month-first"') from None
