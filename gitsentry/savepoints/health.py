"""Whether save points are whole, and cover the working tree."""

from collections.abc import Iterator

from gitsentry.base import clock
from gitsentry.base.checks import Check
from gitsentry.base.text import plural, some
from gitsentry.project import Project
from gitsentry.savepoints import points
from gitsentry.savepoints.checkpoint import checkpoint
from gitsentry.savepoints.coverage import Coverage, coverage_of
from gitsentry.savepoints.points import SavePoint

NAME = "save points"


def not_covered(point: SavePoint) -> str:
    return f"Save points do not cover {some(point.skipped)}." if point.skipped else ""


def why_skipped(coverage: Coverage) -> str:
    return f"Why: {'; '.join(sorted(set(coverage.left_out.values())))}."


def check(project: Project) -> Iterator[Check]:
    if project.is_global:
        return

    def save() -> None:
        checkpoint(project, reason="doctor")

    yield (store := _store(project))
    if store.status == "fail":
        return
    if (point := points.latest(project)) is None:
        yield Check(NAME, "warn", "There is none yet.", "Run `git sentry checkpoint`.", save)
    elif point.skipped:
        yield Check(NAME, "warn", not_covered(point), why_skipped(coverage_of(project, point)))
    else:
        yield Check(NAME, "ok", f"The newest is {point.id}, taken {clock.ago(point.time)}.")


def _store(project: Project) -> Check:
    from gitsentry.savepoints import integrity, repair, room
    from gitsentry.savepoints.workspace import mend

    if found := integrity.problems(project):
        detail = f"{plural(len(found), 'problem')}; first: {found[0]}"
        remedy = "`git sentry verify` lists them; `git sentry doctor --fix` mends what it can."
        return Check("store", "fail", detail, remedy, lambda: mend(project, thorough=True))
    faults = project.faults()
    if told := [
        faults[s]["message"] for s in (repair.LOSS, room.WARNING, room.LOSS) if s in faults
    ]:
        listed = f"{project.state('damage').path} lists all." if repair.LOSS in faults else ""
        return Check("store", "warn", " ".join(told), listed)
    return Check("store", "ok", "Every object and ref of the save points is intact.")
