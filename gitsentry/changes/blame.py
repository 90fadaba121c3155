"""Who wrote each line of a file."""

import os
from typing import Any, NamedTuple

from gitsentry.base import disk
from gitsentry.base.errors import SentryError
from gitsentry.changes import database, history, versions
from gitsentry.changes.blobs import Blobs, describe
from gitsentry.changes.claims import Claims
from gitsentry.changes.history import Origin
from gitsentry.changes.lines import MAX_BYTES, Text, is_text
from gitsentry.changes.matching import around
from gitsentry.changes.model import Step
from gitsentry.changes.places import is_settled
from gitsentry.git.loose import object_id
from gitsentry.project import Project
from gitsentry.savepoints.points import worktree_key

_NOBODY = Step("")


class Line(NamedTuple):
    number: int
    step: Step | None  # None where no agent is known to have written it
    origin: Origin

    def as_json(self) -> dict[str, Any]:
        step, commit = self.step or _NOBODY, self.origin.commit
        return {
            "line": self.number,
            "session": step.session or None,
            "host": step.host or None,
            "model": step.model or None,
            "prompt": step.prompt or None,
            "call": step.call or None,
            "change": step.change or None,
            "commit": commit or None,
            "author": self.origin.author if commit else None,
            "time": self.time or None,
        }

    @property
    def time(self) -> str:
        if self.step and self.step.time:
            return self.step.time
        return self.origin.date


class Blame(NamedTuple):
    path: str
    text: Text
    lines: list[Line]


def blame(project: Project, path: str, revision: str = "") -> Blame:
    """Of the file in the working tree, or in a commit. `path` is from the root."""
    if revision and not (revision := project.repo.resolve(f"{revision}^{{commit}}") or ""):
        raise SentryError("that revision names no commit")
    text = _committed(project, path, revision) if revision else _present(project, path)
    blaming = history.start_blame(project.repo, path, revision)
    try:
        if not is_settled(project):
            _catch_up(project)
        claims = Claims(project)
        claims.under([path])  # while git is still at work
    finally:
        origins = history.origins_of(blaming)
    if not origins:
        origins = [Origin("", path, lines={n: n for n in range(1, len(text) + 1)})]
    fresh = [now for origin in origins if not origin.commit for now in origin.lines.values()]
    local = _in_working_tree(project, path, text) if fresh else {}
    for origin in origins:
        if not origin.commit:
            origin.steps = {was: local[now] for was, now in origin.lines.items() if now in local}
    head = revision or ("HEAD" if any(o.commit or o.parent for o in origins) else "")
    history.credit(project.repo, claims, origins, head, path, text)
    # Git may take a new blank line or `}` for a committed one.
    near = {number: local[number] for number in around(fresh, len(text)) if number in local}
    lines = [
        Line(now, near.get(now) or origin.steps.get(was), origin)
        for origin in origins
        for was, now in origin.lines.items()
    ]
    return Blame(path, text, sorted(lines, key=lambda line: line.number))


def _in_working_tree(project: Project, path: str, text: Text) -> dict[int, Step]:
    """The lines that agents wrote, as far as this worktree's changes tell."""
    if not database.rows(project, "SELECT 1 FROM sessions UNION ALL SELECT 1 FROM steps LIMIT 1"):
        return {}
    worktree, blob = worktree_key(project), object_id("blob", text.content)
    last = versions.recent(project, worktree, path)[:1]
    if not last or last[0].blob != blob:
        _catch_up(project, save=True)
        last = versions.recent(project, worktree, path)[:1]
    changes = last[0].origins(len(text)) if last and last[0].blob == blob else []
    steps = versions.steps(project, changes)
    return {number: steps[change] for number, change in enumerate(changes) if change in steps}


def _catch_up(project: Project, *, save: bool = False) -> None:
    from gitsentry.changes import settle  # it takes longer to load than git takes to blame

    if save:
        settle.save_present(project)
    settle.settle(project)


def _present(project: Project, path: str) -> Text:
    full = os.path.join(project.repo.root, path)
    if os.path.islink(full):
        return Text(os.fsencode(os.readlink(full)))
    if not os.path.isfile(full):
        raise SentryError(f"{path or '.'} is {'a folder' if os.path.isdir(full) else 'no file'}")
    if os.path.getsize(full) > MAX_BYTES or not is_text(content := disk.read_bytes(full)):
        raise _has_no_lines(path)
    return Text(content)


def _committed(project: Project, path: str, revision: str) -> Text:
    name = f"{revision}:{path}"
    if (text := Blobs(project.repo).text(name)) is not None:
        return text
    if describe(project.repo, [name]):
        raise _has_no_lines(path)
    raise SentryError(f"commit {revision[:12]} has no file {path}")


def _has_no_lines(path: str) -> SentryError:
    return SentryError(
        f"{path} is binary, or larger than the limit of {MAX_BYTES >> 20} MB",
        f"`git sentry changes -- {path}` lists who changed it.",
    )
