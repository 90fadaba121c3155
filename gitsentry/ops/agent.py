"""Operations for an agent's tools, which the project's permissions bind."""

import os
from collections.abc import Sequence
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
        id = undo(project, dry_run=True, by_agent=False).id  # only `chosen` will be written
    if id:
        return restore(project, id, chosen, dry_run=dry_run, by_agent=True)
    return undo(project, dry_run=dry_run, by_agent=True)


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
    result = changes.revert(
        project, ids, prompt=prompt, session=session, paths=chosen, dry_run=dry_run, by_agent=True
    )
    if found := [
        f"{c.path} ({some([x.id for x in c.later]) or c.reason})" for c in result.conflicts
    ]:
        raise Refused(f"nothing was changed: later changes are in the way in {some(found)}")
    return result
