"""Operations for an agent's tools, which the project's permissions bind."""

import os
from collections.abc import Sequence
from functools import partial
from io import BytesIO

from gitsentry.base.errors import Refused
from gitsentry.base.text import some
from gitsentry.changes.revert import Reverted
from gitsentry.guard.permissions import check_path
from gitsentry.ops import changes
from gitsentry.ops.audit import Weakness, dangerous_code, dangers_in
from gitsentry.ops.code import reachable
from gitsentry.ops.restore import restore, undo
from gitsentry.ops.scan import scan
from gitsentry.project import Project
from gitsentry.savepoints.apply import Restored
from gitsentry.secrets.findings import Finding, Policy, blocking


def review(
    project: Project, text: str, paths: Sequence[str], staged: bool
) -> list[Finding | Weakness]:
    """Secrets, then dangerous code."""
    if text:
        data = text.encode("utf-8", "surrogatepass")
        return [*blocking(Policy(project).scan(BytesIO(data).read, "", "")), *dangers_in(data, "")]
    chosen = [os.path.join(project.repo.root, reachable(project, p)) for p in paths]
    secrets = scan(project, chosen, staged=staged)
    found: list[Finding | Weakness] = [*secrets, *dangerous_code(project, chosen, staged=staged)]
    return [each for each in found if not check_path(project, each.path, "read")]


def go_back(project: Project, id: str, paths: Sequence[str], dry_run: bool) -> Restored:
    """Restore, or with no `id` undo. Refused whole if a file may not be written."""
    chosen = [reachable(project, path) for path in paths]
    if chosen and not id:
        id = undo(project, dry_run=True).id
    run = partial(restore, project, id, chosen) if id else partial(undo, project)
    planned = run(dry_run=True)
    _check_writes(project, planned)
    return planned if dry_run else run()


def take_back(
    project: Project,
    ids: Sequence[str],
    prompt: str,
    session: str,
    paths: Sequence[str],
    dry_run: bool,
) -> Reverted:
    """Refused whole if a file may not be written, or if a later change is in the way."""
    chosen = [reachable(project, path) for path in paths]
    run = partial(changes.revert, project, ids, prompt=prompt, session=session, paths=chosen)
    planned = run(dry_run=True)
    _check_writes(project, planned)
    result = planned if dry_run or planned.conflicts else run()
    if found := [
        f"{c.path} ({some([x.id for x in c.later]) or c.reason})" for c in result.conflicts
    ]:
        raise Refused(f"nothing was changed: later changes are in the way in {some(found)}")
    return result


def _check_writes(project: Project, planned: Restored | Reverted) -> None:
    for path in (*planned.written, *planned.removed):
        if refusal := check_path(project, path, "write"):
            raise Refused(refusal)
