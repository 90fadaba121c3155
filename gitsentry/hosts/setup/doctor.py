"""`doctor`: every feature's checks, and their fixes."""

from typing import Literal, NamedTuple

from gitsentry.base.checks import Check
from gitsentry.config.edit import problems
from gitsentry.features import modules_named
from gitsentry.hosts.pipeline import safe_description
from gitsentry.project import Project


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
    checks: list[Check] = []
    for module in modules_named("health"):
        feature = module.__name__.split(".")[-2]
        if not hasattr(module, "check") or (project.is_global and feature != "hosts"):
            continue
        try:
            for check in module.check(project):
                checks.append(check)
        except Exception as error:
            checks.append(Check(feature, "fail", f"the check failed: {safe_description(error)}"))
    named = " ".join(check.detail for check in checks)
    for source, fault in project.faults().items():
        if fault["message"] not in named:
            detail = f"failed at {fault['time']}: {fault['message']}"
            checks.append(Check(source, "warn", detail, "This clears when it next succeeds."))
    remedy = "`git sentry config` lists the settings."
    checks += [Check("settings", "fail", p, remedy) for p in problems(project) if p not in named]
    return checks
