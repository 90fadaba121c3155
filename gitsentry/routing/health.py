"""What `doctor` says about skills and rules."""

from collections.abc import Iterator

from gitsentry.base.checks import Check
from gitsentry.base.text import plural, some
from gitsentry.project import Project
from gitsentry.routing.library import Library


def check(project: Project) -> Iterator[Check]:
    library = Library(project)
    if library.absent:
        return
    library.refresh(seconds=2)
    if problems := library.problems():
        detail = f"{plural(len(problems), 'file')} cannot be routed: {some(problems, 2)}"
        yield Check("skills", "warn", detail, "`git sentry skills list` names them all.")
    else:
        yield Check("skills", "ok", f"{library.size().guides:,} skills, rules and subagents")
