"""What an agent hears from the code map unasked: where to start, and a file that it left out."""

import re
from collections.abc import Callable

from gitsentry.base.words import terms
from gitsentry.code.partners import left_behind
from gitsentry.code.settings import is_automatic
from gitsentry.git.process import nul_split
from gitsentry.git.status import status
from gitsentry.project import Project
from gitsentry.routing.delivery import Context, path_mark
from gitsentry.routing.label import Item

Allowed = Callable[[str], bool]
FIRST_TASK = "first task"  # among what a context was told, once it has had one
_TASK_TERMS = 4
_NAMES_CODE = re.compile(r"[a-z][A-Z]|\w[_./(]\w|`|\b(where|calls|callers|uses)\b")
_MOST_PARTNERS = 2


def is_task(text: str) -> bool:
    """Not a greeting, an answer or a slash command."""
    start = text[:1000].strip()
    if re.match(r"/[\w:-]+$|<[\w-]+>", start):
        return False
    return len(set(terms(start))) >= _TASK_TERMS or bool(_NAMES_CODE.search(start))


def code_items(project: Project, text: str, allowed: Allowed, *, wait: bool) -> list[Item]:
    """Without `wait` nothing is built, and with it no more than a few seconds' worth."""
    if not is_automatic(project) or not is_task(text):
        return []
    from gitsentry.code.pointers import pointers_if_ready  # numpy and the grammars

    redact = project.redact
    found = pointers_if_ready(project, redact(text), allowed, wait=wait)
    if found is None:
        project.maintain_soon()
    return [
        Item("code", f"code-{path_mark(path)}", "map", redact(about), "project", redact(path))
        for path, about in found or ()
    ]


def partner_hint(
    project: Project, context: Context, allowed: Allowed, *, staged_only: bool, amending: bool
) -> str:
    """For a commit that is about to be made. Each file is named once."""
    state = status(project.repo)
    if state.operation or not state.commit:
        return ""
    changed = state.staged if staged_only else state.changed
    if amending:
        listing = ("diff-tree", "-r", "-z", "--root", "--name-only", "--no-commit-id", "HEAD", "--")
        changed = [*changed, *nul_split(project.repo.run(*listing))]
    found = [partner for partner in left_behind(project, set(changed)) if allowed(partner.path)]
    if not found:
        return ""
    with context.telling() as told:
        fresh = [p for p in found[:_MOST_PARTNERS] if f"partner-{path_mark(p.path)}" not in told]
        told += (f"partner-{path_mark(partner.path)}" for partner in fresh)
    lines = [
        f"gitsentry: {p.path!r} changed in {p.together} of the last {p.commits} commits of "
        f"{p.of!r}, but is not in this one. Check whether it needs a change too."
        for p in fresh
    ]
    return project.redact("\n".join(lines))
