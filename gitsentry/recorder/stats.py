"""What was spent, by day, model, branch or agent, and against the budget."""

from typing import Literal, NamedTuple

from gitsentry.base import clock
from gitsentry.project import Project
from gitsentry.recorder import store
from gitsentry.recorder.breaker import settings
from gitsentry.recorder.model import TOKENS

Grouping = Literal["day", "model", "branch", "agent"]
_COLUMNS = {"day": "day", "model": "model", "branch": "branch", "agent": "name", None: "''"}


class Spend(NamedTuple):
    key: str = ""
    turns: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0
    cost: float | None = 0.0  # of the priced turns; None when none could be priced
    unpriced_turns: int = 0


class Month(NamedTuple):
    month: str
    cost: float
    unpriced_turns: int
    warn_at: float | None
    limit: float | None


def spend(
    project: Project, by: Grouping | None, *, since: str = "", until: str = ""
) -> list[Spend]:
    """Days come in order; anything else, the dearest first."""
    sums = ", ".join(f"sum({name})" for name in ("turns", *TOKENS, "cost", "unpriced_turns"))
    query = f"""SELECT {_COLUMNS[by]}, {sums} FROM spend WHERE day BETWEEN ? AND ?
    GROUP BY 1 HAVING sum(turns) > 0 ORDER BY {"1" if by == "day" else "sum(cost) DESC, 1"}"""
    return [_priced(Spend(*row)) for row in store.rows(project, query, (since[:10], until or "9"))]


def month(project: Project) -> Month:
    """This calendar month, in UTC."""
    name = clock.iso()[:7]
    spent = next(iter(spend(project, None, since=name, until=f"{name}-31")), Spend())
    marks = (settings.WARN_MONTHLY_COST, settings.MAX_MONTHLY_COST)
    warn_at, limit = (project.settings.get(mark) or None for mark in marks)
    return Month(name, spent.cost or 0.0, spent.unpriced_turns, warn_at, limit)


def _priced(row: Spend) -> Spend:
    cost = round(row.cost or 0.0, 9)
    return row._replace(cost=None if row.unpriced_turns and not cost else cost)
