"""Whether save points cover the working tree."""

from collections.abc import Iterator

from gitsentry import clock
from gitsentry.checks import Check
from gitsentry.project import Project
from gitsentry.savepoints import points
from gitsentry.savepoints.points import SavePoint
from gitsentry.text import some

NAME = "save points"
WHY_SKIPPED = "They are unreadable or over savepoints.max_file_size: ignore them, or raise it."


def not_covered(point: SavePoint) -> str:
    return f"Save points do not cover {some(point.skipped)}." if point.skipped else ""


def check(project: Project) -> Iterator[Check]:
    if project.is_global:
        return

    def save() -> None:
        from gitsentry.savepoints.checkpoint import checkpoint

        checkpoint(project, reason="doctor")

    if (point := points.latest(project)) is None:
        yield Check(NAME, "warn", "There is none yet.", "Run `git sentry checkpoint`.", save)
    elif point.skipped:
        yield Check(NAME, "warn", not_covered(point), WHY_SKIPPED)
    else:
        yield Check(NAME, "ok", f"The newest is {point.id}, taken {clock.ago(point.time)}.")
