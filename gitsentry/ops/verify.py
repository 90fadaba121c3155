"""Whether what is stored is whole."""

from collections.abc import Iterator

from gitsentry.base.checks import Check
from gitsentry.base.text import plural
from gitsentry.brain.repair import repair
from gitsentry.brain.verify import Problem, Report, verify
from gitsentry.project import Project
from gitsentry.savepoints.integrity import problems


def verify_all(project: Project) -> Report:
    """The records' chains, and the save points' objects."""
    damage = [Problem("unreadable", "", 0, "", detail) for detail in problems(project)]
    report = verify(project.ledger)
    return report._replace(ok=report.ok and not damage, problems=[*report.problems, *damage])


def check(project: Project) -> Iterator[Check]:
    report = verify(project.ledger)
    if report.ok:
        yield Check("ledger", "ok", f"The chain verifies: {plural(report.records, 'record')}.")
        return
    yield Check(
        "ledger",
        "fail",
        f"{plural(len(report.problems), 'problem')}; first: {report.problems[0].summary()}",
        "`git sentry verify` lists them; `git sentry doctor --fix` keeps all that is intact.",
        lambda: repair(project.ledger),
    )
