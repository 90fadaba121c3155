"""What `doctor` says of the recorder and the breaker."""

import time
from collections.abc import Iterator
from importlib.util import find_spec

from gitsentry.base import clock
from gitsentry.base.checks import Check
from gitsentry.base.text import plural, some
from gitsentry.config.general import EVERYTHING
from gitsentry.project import Project
from gitsentry.recorder import stats
from gitsentry.recorder.breaker import policy, status
from gitsentry.recorder.breaker.rules import Budget
from gitsentry.recorder.settings import PRICES, TRACE_ENDPOINT


def check(project: Project) -> Iterator[Check]:
    rules = policy.load(project).rules
    if trips := status.tripped(project):
        detail = f"{plural(len(trips), 'session')} stopped; the latest because {trips[0].reason}"
        yield Check("breaker", "warn", f"{detail}.", trips[0].remedy)
    elif project.level < EVERYTHING and any(isinstance(r, Budget) and r.limit for r in rules):
        detail = f"limits are set, but at level {project.level} hooks do not enforce them"
        yield Check("breaker", "warn", detail, f"Set level to {EVERYTHING}.")
    else:
        yield Check("breaker", "ok", "no session is stopped")
    week = stats.spend(project, "model", since=clock.iso(time.time() - 7 * 86400))
    known = project.settings.get(PRICES)
    if unpriced := [s.key or "(unnamed)" for s in week if s.cost is None and s.key not in known]:
        detail = f"cost limits cannot see {some(unpriced)}"
        yield Check("prices", "warn", detail, f"Give a price in {PRICES.key}.")
    if project.settings.get(TRACE_ENDPOINT) and not (
        find_spec("opentelemetry") and find_spec("opentelemetry.sdk")
    ):
        detail = "a collector is set, but the OpenTelemetry SDK is missing"
        yield Check("tracing", "fail", detail, "Install gitsentry with its `otel` extra.")
