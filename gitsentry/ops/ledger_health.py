"""Whether the ledger is whole."""

from collections.abc import Iterator

from gitsentry.base.checks import Check
from gitsentry.base.text import plural
from gitsentry.brain.repair import repair
from gitsentry.brain.verify import verify
from gitsentry.project import Project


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
