"""The rules: pure functions of what a session has used."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from gitsentry.base.text import plural
from gitsentry.recorder.model import Summary, dollars

MONTHLY = "monthly_cost"
LOOP = "loop"


class Reading(NamedTuple):
    """What a rule judges. The totals include subagents and child sessions."""

    session: Summary
    cost: float = 0.0
    monthly_cost: float = 0.0
    tokens: int = 0
    turns: int = 0
    time: float = 0.0  # seconds of work
    repeats: int = 0  # of the failing call that has just ended
    repeated: str = ""  # that call, in one line
    # Measure -> (its limit, what was used) when the person last resumed.
    resumed: Mapping[str, Sequence[float]] = {}


class Notice(NamedTuple):
    rule: str
    message: str
    session: str = ""


class Rule:
    """Subclass this, and override `check`, `warn` or both."""

    @property
    def name(self) -> str:
        return type(self).__name__

    def check(self, reading: Reading) -> str | None:
        """The reason to stop the session, if there is one."""
        return None

    def warn(self, reading: Reading) -> str | None:
        """A warning. It is given once, until this has returned None again."""
        return None


def _span(seconds: float) -> str:
    return f"{round(seconds, 1):g} seconds" if seconds < 120 else f"{seconds / 60:,.0f} minutes"


_MEASURES: dict[str, tuple[str, Callable[[Any], str]]] = {
    "cost": ("this session has cost", dollars),
    MONTHLY: ("this month's sessions have cost", dollars),
    "tokens": ("this session has used", lambda count: plural(int(count), "token")),
    "turns": ("this session has taken", lambda count: plural(int(count), "turn")),
    "time": ("this session has worked for", _span),
}


class Budget(Rule):
    """A limit on one measure. After `resume`, the same amount may be used once more."""

    def __init__(self, measure: str, limit: float | None, warn_at: float | None) -> None:
        self.measure, self.limit, self.warn_at = measure, limit, warn_at

    @property
    def name(self) -> str:
        return self.measure

    def check(self, reading: Reading) -> str | None:
        spent = self.limit is not None and self._used(reading) >= self.limit
        return self._account(reading) if spent else None

    def warn(self, reading: Reading) -> str | None:
        due = self.warn_at is not None and self._used(reading) >= self.warn_at
        return self._account(reading) if due else None

    def _used(self, reading: Reading) -> float:
        return float(round(getattr(reading, self.measure) - self._forgiven(reading), 9))

    def _forgiven(self, reading: Reading) -> float:
        limit, used = reading.resumed.get(self.measure, (None, 0))
        return used if limit == self.limit else 0  # a limit that was changed is meant as it stands

    def _account(self, reading: Reading) -> str:
        subject, show = _MEASURES[self.measure]
        since = " since it was resumed" if self._forgiven(reading) else ""
        limit = "no limit is set" if self.limit is None else f"the limit is {show(self.limit)}"
        return f"{subject} {show(self._used(reading))}{since}, and {limit}"


class Loop(Rule):
    name = LOOP

    def __init__(self, warn_at: int, stop_at: int) -> None:
        self.warn_at, self.stop_at = warn_at, stop_at

    def check(self, reading: Reading) -> str | None:
        return self._account(reading) if 0 < self.stop_at <= reading.repeats else None

    def warn(self, reading: Reading) -> str | None:
        if not 0 < self.warn_at <= reading.repeats:
            return None
        stop = f"; the session is stopped at {self.stop_at}" if self.stop_at else ""
        return f"{self._account(reading)}. That is a loop, and needs another approach{stop}"

    def _account(self, reading: Reading) -> str:
        times = plural(reading.repeats, "time")
        return f"`{reading.repeated}` has failed {times} with no change in the files between"


def unseen_costs(session: Summary) -> Iterator[str]:
    for model in session.unpriced_models:
        from shlex import quote

        entry = quote(f"{model or '*'}=INPUT/OUTPUT")
        yield (
            f"no price is known for {model or 'a model that gives no name'}, so cost limits and "
            "warnings cannot see it. Set one with `git config sentry.recorder.prices "
            f"{entry}`, in dollars a million tokens"
        )
