"""Settings of the circuit breaker."""

from gitsentry.base.units import duration
from gitsentry.config.setting import Setting, integer, number, strings


def _dollars(value: object) -> float:
    return number()(str(value).strip().removeprefix("$"))


def _percent(value: object) -> float:
    share = number(0, 100)(str(value).strip().removesuffix("%"))
    if 0 < share < 1:
        raise ValueError("a percentage such as 80")
    return share


MAX_COST = Setting(
    "breaker.max_cost", _dollars, 0.0, "Dollars at which a session is stopped; 0 for no limit."
)
MAX_MONTHLY_COST = Setting(
    "breaker.max_monthly_cost",
    _dollars,
    0.0,
    "Dollars a calendar month at which every session is stopped; 0 for no limit.",
)
MAX_TOKENS = Setting(
    "breaker.max_tokens",
    integer(),
    0,
    "Tokens, cached ones included, at which a session is stopped; 0 for no limit.",
)
MAX_TURNS = Setting(
    "breaker.max_turns",
    integer(),
    0,
    "Model responses at which a session is stopped; 0 for no limit.",
)
MAX_TIME = Setting(
    "breaker.max_time",
    duration,
    0.0,
    "Working time, without waits for a prompt, at which a session is stopped; 0 for no limit.",
)
WARN_COST = Setting(
    "breaker.warn_cost", _dollars, 10.0, "Dollars a session at which you are told; 0 for never."
)
WARN_MONTHLY_COST = Setting(
    "breaker.warn_monthly_cost",
    _dollars,
    500.0,
    "Dollars a month at which you are told; 0 for never.",
)
WARN_PERCENT = Setting(
    "breaker.warn_percent", _percent, 80.0, "Share of any limit at which you are told; 0 for never."
)
LOOP_WARN = Setting(
    "breaker.loop_warn",
    integer(0, 100),
    3,
    "Repeats of a failing call at which the agent is told; 0 for never.",
)
LOOP_STOP = Setting(
    "breaker.loop_stop",
    integer(0, 100),
    6,
    "Repeats of a failing call at which the session is stopped; 0 for never.",
)
ALLOWED_TOOLS: Setting[tuple[str, ...]] = Setting(
    "breaker.allowed_tools", strings, (), "If given, the only tools (globs) that may be called."
)
BLOCKED_TOOLS: Setting[tuple[str, ...]] = Setting(
    "breaker.blocked_tools", strings, (), "Tools (globs) that may not be called."
)
RULES: Setting[tuple[str, ...]] = Setting(
    "breaker.rules",
    strings,
    (),
    "Your own subclasses of Rule, each as module:Class.",
    shared=False,
)
