"""The flight recorder and circuit breaker, for Python programs."""

import os
import re
import time
from collections.abc import Callable, Mapping, Sequence
from datetime import timedelta
from inspect import iscoroutine
from math import isfinite
from typing import Any, TypeVar

from gitsentry.base import disk
from gitsentry.base.errors import NotARepository, SentryError
from gitsentry.config.setting import Setting
from gitsentry.project import Project
from gitsentry.recorder import read
from gitsentry.recorder.breaker import policy, settings
from gitsentry.recorder.breaker.rules import Notice, Rule
from gitsentry.recorder.model import Summary, Turn
from gitsentry.recorder.prices import Overrides
from gitsentry.recorder.settings import PRICE_PARTS, PRICES, TRACE_ENDPOINT
from gitsentry.recorder.tracing.otlp import shared_provider
from gitsentry.sdk.program.recording import Setup, log
from gitsentry.sdk.program.session import Session
from gitsentry.sdk.program.tripped import CircuitBreakerTripped

F = TypeVar("F", bound=Callable[[Any], object])
_BRANCH_SECONDS = 5


class Guard:
    """Limits, and the place where sessions are recorded. What is left out comes from settings.

    Sessions go to the repository that holds `path`; outside one, to the global brain.
    """

    def __init__(
        self,
        agent_name: str = "python",
        *,
        path: str | os.PathLike[str] | None = None,
        max_cost: float | None = None,
        max_monthly_cost: float | None = None,
        max_tokens: int | None = None,
        max_turns: int | None = None,
        max_time: float | str | timedelta | None = None,
        max_tool_retries: int | None = None,
        warn_at: float | str | None = None,
        allowed_tools: Sequence[str] | None = None,
        blocked_tools: Sequence[str] | None = None,
        rules: Sequence[Rule] = (),
        prices: Overrides | None = None,
        save_points: bool = False,
        on_turn: Callable[[Turn], object] | None = None,
        on_warn: Callable[[Notice], object] | None = None,
        on_trip: Callable[[CircuitBreakerTripped], object] | None = None,
        tracer_provider: Any = None,
        otlp_endpoint: str | None = None,
    ) -> None:
        if not isinstance(agent_name, str) or not re.fullmatch(r"[^\n]{1,100}", agent_name):
            raise SentryError("agent_name must be one line of 1 to 100 characters")
        if not all(isinstance(rule, Rule) for rule in rules):
            raise SentryError("rules must be instances of subclasses of Rule")
        self.project = _project(path)
        if save_points and self.project.is_global:
            raise NotARepository("save_points needs a git repository", "Pass `path`.")
        if isinstance(max_time, timedelta):
            max_time = max_time.total_seconds()
        percent = isinstance(warn_at, str) and warn_at.strip().endswith("%")
        chosen = _parsed(
            max_cost=(settings.MAX_COST, max_cost),
            max_monthly_cost=(settings.MAX_MONTHLY_COST, max_monthly_cost),
            max_tokens=(settings.MAX_TOKENS, max_tokens),
            max_turns=(settings.MAX_TURNS, max_turns),
            max_time=(
                settings.MAX_TIME,
                f"{max_time:f}s" if isinstance(max_time, int | float) else max_time,
            ),
            max_tool_retries=(settings.LOOP_STOP, max_tool_retries),
            warn_at=(settings.WARN_PERCENT if percent else settings.WARN_COST, warn_at),
            allowed_tools=(settings.ALLOWED_TOOLS, _listed(allowed_tools)),
            blocked_tools=(settings.BLOCKED_TOOLS, _listed(blocked_tools)),
        )
        if max_tool_retries is not None:
            chosen[settings.LOOP_STOP] += 1  # the first try is not a retry
        if chosen.get(settings.ALLOWED_TOOLS) == ():
            chosen[settings.ALLOWED_TOOLS] = ("",)  # no tool has this name
        month_of = "" if max_monthly_cost is None else agent_name
        endpoint = _parsed(otlp_endpoint=(TRACE_ENDPOINT, otlp_endpoint)).get(
            TRACE_ENDPOINT, self.project.settings.get(TRACE_ENDPOINT)
        )
        if endpoint and tracer_provider is None:
            tracer_provider = shared_provider(endpoint)
        given: dict[str, Any] = {"turn": on_turn, "warn": on_warn, "trip": on_trip}
        self._callbacks = {event: [f] if f else [] for event, f in given.items()}
        self._tasks: set[object] = set()
        self._logged: set[str] = set()
        self._known_branch: tuple[object, str] = (None, "")
        self._setup = Setup(
            self.project,
            agent_name,
            policy.load(self.project, chosen, rules, month_of),
            {**self.project.settings.get(PRICES), **_checked(prices or {})},
            self._emit,
            self._branch,
            save_points,
            max_tool_retries is not None,
            tracer_provider,
        )

    def session(
        self,
        id: str | None = None,
        *,
        metadata: Mapping[str, Any] | None = None,
        parent: Session | str | None = None,
        traceparent: str | None = None,
    ) -> Session:
        """A new session, or the one with this `id`, which goes on with its totals and its trip."""
        return Session(self._setup, id, metadata or {}, parent, traceparent)

    def sessions(self, *, limit: int | None = None, meta: Mapping[str, Any] = {}) -> list[Summary]:
        """This agent's, the most recently active first."""
        return read.sessions(self.project, name=self._setup.name, limit=limit, meta=meta)

    def on_turn(self, callback: F) -> F:
        self._callbacks["turn"].append(callback)
        return callback

    def on_warn(self, callback: F) -> F:
        self._callbacks["warn"].append(callback)
        return callback

    def on_trip(self, callback: F) -> F:
        self._callbacks["trip"].append(callback)
        return callback

    def _emit(self, event: str, value: Any) -> None:
        if event == "warn" and not self._callbacks["warn"] and value.message not in self._logged:
            log.warning("gitsentry: %s.", value.message)
            if value.rule == "unpriced":
                self._logged.add(value.message)
        for callback in self._callbacks[event]:
            try:
                if iscoroutine(result := callback(value)):
                    self._start(result)
            except Exception:  # a response that was paid for must still reach its caller
                log.exception("gitsentry: an on_%s callback failed", event)

    def _start(self, coroutine: Any) -> None:
        import asyncio

        try:
            task = asyncio.get_running_loop().create_task(coroutine)
        except RuntimeError:
            asyncio.run(coroutine)
        else:
            self._tasks.add(task)
            task.add_done_callback(self._tasks.discard)

    def _branch(self) -> str:
        if self.project.is_global:
            return ""
        repo = self.project.repo
        moment = disk.stamp(os.path.join(repo.git_dir, "HEAD")), time.time() // _BRANCH_SECONDS
        if moment != self._known_branch[0]:
            self._known_branch = moment, repo.head().branch or ""
        return self._known_branch[1]


def _project(path: str | os.PathLike[str] | None) -> Project:
    if path is not None and not os.path.isdir(path):
        raise SentryError(f"{os.fspath(path)} is not a folder")
    try:
        return Project.covering(os.fspath(path or "."))
    except NotARepository:
        return Project.user_wide()


def _listed(names: object) -> object:
    return list(names) if isinstance(names, tuple | set | frozenset) else names


def _parsed(**arguments: tuple[Setting[Any], object]) -> dict[Setting[Any], Any]:
    chosen = {}
    for name, (setting, value) in arguments.items():
        if value is not None:
            try:
                chosen[setting] = setting.parse(value)
            except ValueError as error:
                raise SentryError(f"{name} must be {error}, not {value!r}") from None
    return chosen


def _checked(prices: Overrides) -> Overrides:
    for model, rates in prices.items():
        if not (
            isinstance(rates, Mapping)
            and {"input", "output"} <= rates.keys() <= set(PRICE_PARTS)
            and all(isinstance(r, int | float) and isfinite(r) and r >= 0 for r in rates.values())
        ):
            raise SentryError(
                f"the prices of {model} must be dollars a million tokens",
                'Give them as {"input": 3, "output": 15}.',
            )
    return prices
