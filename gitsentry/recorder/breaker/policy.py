"""The rules in force: the settings, and over them a program's own choices."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from gitsentry.base.errors import SentryError, describe
from gitsentry.config.setting import Setting
from gitsentry.project import Project
from gitsentry.recorder.breaker import settings
from gitsentry.recorder.breaker.rules import MONTHLY, Budget, Loop, Rule

_BUDGETS: dict[str, tuple[Setting[float], Setting[float] | None]] = {
    "cost": (settings.MAX_COST, settings.WARN_COST),
    MONTHLY: (settings.MAX_MONTHLY_COST, settings.WARN_MONTHLY_COST),
    "tokens": (settings.MAX_TOKENS, None),
    "turns": (settings.MAX_TURNS, None),
    "time": (settings.MAX_TIME, None),
}


class Policy(NamedTuple):
    rules: tuple[Rule, ...]
    allowed_tools: tuple[str, ...]
    blocked_tools: tuple[str, ...]
    month_of: str  # the agent whose sessions count for the month; empty for all
    lookback: int  # how many repeats of a call can matter


def load(
    project: Project,
    chosen: dict[Setting[Any], Any] | None = None,
    extra: Sequence[Rule] = (),
    month_of: str = "",
) -> Policy:
    """In a setting, a limit of 0 means none; a program that asks for 0 gets 0."""
    own = chosen or {}

    def value(setting: Setting[Any]) -> Any:
        return own[setting] if setting in own else project.settings.get(setting)

    rules: list[Rule] = []
    for measure, (most, warning) in _BUDGETS.items():
        limit = own[most] if most in own else value(most) or None
        marks = [value(warning) if warning else 0]
        if warning not in own:
            marks.append((limit or 0) * value(settings.WARN_PERCENT) / 100)
        if warning and limit and project.settings.explain(warning)[1] == "default":
            marks = marks[-1:]  # the default amount is for those who have set no limit
        if limit is not None or any(marks):
            rules.append(Budget(measure, limit, min(filter(None, marks), default=None)))
    loop = Loop(value(settings.LOOP_WARN), value(settings.LOOP_STOP))
    return Policy(
        (*rules, loop, *map(_named_rule, value(settings.RULES)), *extra),
        value(settings.ALLOWED_TOOLS),
        value(settings.BLOCKED_TOOLS),
        month_of,
        max(loop.warn_at, loop.stop_at, 10),
    )


def _named_rule(name: str) -> Rule:
    from pkgutil import resolve_name

    try:
        if not isinstance(rule := resolve_name(name)(), Rule):
            raise TypeError("it is not a subclass of Rule")
    except Exception as error:
        return _Missing(SentryError(f"breaker.rules: cannot load {name}: {describe(error)}"))
    return rule


class _Missing(Rule):
    """Stands in for a rule that cannot be loaded, so that the others still hold."""

    def __init__(self, error: SentryError) -> None:
        self._error = error

    def warn(self, reading: object) -> str:
        return str(self._error)
