"""Every feature's health checks."""

from collections.abc import Callable, Iterable, Iterator, Mapping

from gitsentry.base.checks import Check
from gitsentry.code import health as code
from gitsentry.guard import health as guard
from gitsentry.memory.index import health as index
from gitsentry.memory.team import health as team
from gitsentry.ops import resident_health, verify
from gitsentry.orders import health as orders
from gitsentry.project import Project, safe_description
from gitsentry.recorder import health as recorder
from gitsentry.routing import health as routing
from gitsentry.savepoints import health as savepoints
from gitsentry.secrets import health as secrets
from gitsentry.sync import health as sync

Checks = Mapping[str, Callable[[Project], Iterable[Check]]]

FEATURES: Checks = {
    "brain": verify.check,
    "code map": code.check,
    "guard": guard.check,
    "index": index.check,
    "team": team.check,
    "orders": orders.check,
    "recorder": recorder.check,
    "resident": resident_health.check,
    "routing": routing.check,
    "savepoints": savepoints.check,
    "secrets": secrets.check,
    "sync": sync.check,
}


def run_checks(project: Project, checks: Checks) -> Iterator[Check]:
    for feature, check in checks.items():
        try:
            yield from check(project)
        except Exception as error:
            yield Check(feature, "fail", f"the check failed: {safe_description(error, project)}")
