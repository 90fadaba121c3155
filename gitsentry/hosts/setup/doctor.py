"""`doctor`: every feature's checks, and their fixes."""

from typing import Literal, NamedTuple

from gitsentry.base.checks import Check
from gitsentry.hosts import health
from gitsentry.ops.health import FEATURES, Checks, run_checks
from gitsentry.ops.settings import problems
from gitsentry.project import Project, safe_description

_HOOKS: Checks = {"hosts": health.check}
CHECKS: Checks = {**_HOOKS, **FEATURES}


class Finding(NamedTuple):
    name: str
    status: Literal["ok", "warn", "fail"]
    detail: str
    remedy: str = ""
    fixable: bool = False


class Diagnosis(NamedTuple):
    ok: bool  # nothing failed; warnings may remain
    checks: list[Finding]
    fixed: list[str]


def diagnose(project: Project, *, fix: bool = False) -> Diagnosis:
    """Changes nothing unless `fix` is set. It starts several processes, so it is not for hooks."""
    checks, tried, failures = _run_checks(project), [], []
    for check in checks if fix else ():
        if check.status != "ok" and check.fix:
            tried.append(check.name)
            try:
                check.fix()
            except Exception as error:
                failures.append(Check(f"fixing {check.name}", "fail", safe_description(error)))
    if tried:
        checks = _run_checks(project) + failures
    unwell = {check.name for check in checks if check.status != "ok"}
    return Diagnosis(
        all(check.status != "fail" for check in checks),
        [Finding(c.name, c.status, c.detail, c.remedy, c.fix is not None) for c in checks],
        [name for name in tried if name not in unwell],
    )


def _run_checks(project: Project) -> list[Check]:
    checks = list(run_checks(project, _HOOKS if project.is_global else CHECKS))
    named = " ".join(check.detail for check in checks)
    for source, fault in project.faults().items():
        if fault["message"] not in named:
            detail = f"failed at {fault['time']}: {fault['message']}"
            checks.append(Check(source, "warn", detail, "This clears when it next succeeds."))
    remedy = "`git sentry config` lists the settings."
    checks += [Check("settings", "fail", p, remedy) for p in problems(project) if p not in named]
    return checks
