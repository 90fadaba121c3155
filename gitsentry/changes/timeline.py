"""Every change of a worktree, in order. Each is worked out once, and outlives its save points."""

import json
import os
from collections.abc import Iterable, Iterator, Sequence
from hashlib import sha1
from itertools import pairwise, takewhile
from typing import Any

from gitsentry.base.errors import SentryError
from gitsentry.brain.refs import ID_LENGTH
from gitsentry.changes import calls, database, diffs
from gitsentry.changes.blobs import Blobs
from gitsentry.changes.causes import PERSON, Interval, Verdict, causes_of, ran_in
from gitsentry.changes.earlier import recorded_calls
from gitsentry.changes.model import Change, FileChange, Step
from gitsentry.changes.places import Place
from gitsentry.project import Project
from gitsentry.recorder.store import storable
from gitsentry.savepoints import points
from gitsentry.savepoints.coverage import Coverage
from gitsentry.savepoints.points import SavePoint

_BATCH = 200
_MIN_PREFIX = 4
Statement = tuple[str, Sequence[Any]]


def catch_up(project: Project, place: Place, *, patient: bool = False) -> None:
    """Work out the changes up to the newest save point. Hold `database.catching_up`.

    With `patient`, stop at a call that is still running: its end may tell more.
    """
    name = f"changes {place.key}"
    done = database.cursor(project, name) or 0
    newest = points.latest(place.project) if place.project else None
    if done and (newest.order <= done if newest else database.cursor(project, f"gone {place.key}")):
        return
    listed = points.list_points(place.project or project, everywhere=not place.project)
    saved = [p for p in reversed(listed) if p.worktree == place.key and p.order >= done]
    noted = calls.of_worktree(project, place.key)
    running = [call.since for call in noted if call.state == "running"]
    if patient and running:
        saved = list(takewhile(lambda point: point.order <= min(running), saved))
    for start in range(0, len(saved), _BATCH):
        batch = saved[start : start + _BATCH + 1]
        statements = [_head(point) for point in batch if point.head]
        covered = _coverage(project, batch)
        old = sum(not coverage.has_ignored for coverage in covered)
        active = [*noted, *recorded_calls(project, batch[: old + 1])] if old else noted
        trees = [(before.tree, after.tree) for before, after in pairwise(batch)]
        blobs = Blobs(project.store.git)
        for number, files in enumerate(diffs.between(project.store.git, trees)):
            before, after = batch[number : number + 2]
            during = [call for call in active if ran_in(call, before.order, after.order)]
            interval = Interval(before.order, after.order, during, before.head != after.head)
            seen = _seen(files, *covered[number : number + 2])
            for change in _changes(before, after, seen, interval, blobs):
                statements += _stored(change)
        over = "DELETE FROM calls WHERE n = ?"
        statements += [(over, (call.number,)) for call in noted if _is_over(call, batch[-1].order)]
        database.execute(project, [*statements, database.move_cursor(name, batch[-1].order)])
    if not place.project and not (patient and running):
        database.execute(project, [database.move_cursor(f"gone {place.key}", 1)])


def find(
    project: Project,
    *,
    worktree: str = "",
    session: str = "",
    prompt: str = "",
    paths: Sequence[str] = (),
    since: int = 0,
    limit: int | None = None,
) -> list[Change]:
    """Newest first. `paths` may be folders; `since` is the `order` of a save point."""
    terms: list[str] = ["until > ?"]
    values: list[Any] = [since]
    for column, wanted in (("worktree", worktree), ("session", session), ("prompt", prompt)):
        if wanted:
            terms.append(f"{column} = ?")
            values.append(storable(wanted))
    if paths and "" not in paths:
        under = "SELECT change FROM touched WHERE path = ? OR (path > ? AND path < ?)"
        terms.append(f"({' OR '.join([f'n IN ({under})'] * len(paths))})")
        values += [os.fsencode(path + end) for path in paths for end in ("", "/", "0")]
    query = f"SELECT facts FROM changes WHERE {' AND '.join(terms)} ORDER BY until DESC, n DESC"
    found = database.rows(project, f"{query} LIMIT ?", *values, -1 if limit is None else limit)
    return [_loaded(facts) for (facts,) in found]


def after(project: Project, worktree: str, number: int, limit: int) -> list[tuple[int, Change]]:
    """For those who follow the changes: the next ones, each with its number."""
    query = "SELECT n, facts FROM changes WHERE n > ? AND worktree = ? ORDER BY n LIMIT ?"
    return [
        (n, _loaded(facts)) for n, facts in database.rows(project, query, number, worktree, limit)
    ]


def leading_to(project: Project, ids: Iterable[str]) -> list[Change]:
    """Newest first: those that end at these save points. The last of each has its point's id."""
    query = """SELECT facts FROM changes WHERE (worktree, until) IN (
        SELECT worktree, until FROM changes WHERE id IN (SELECT value FROM json_each(?)))
    ORDER BY until DESC, n DESC"""
    wanted = set(ids)
    found = (_loaded(facts) for (facts,) in database.rows(project, query, json.dumps([*wanted])))
    return [change for change in found if change.after in wanted]


def worked_out_until(project: Project, worktree: str) -> int:
    """The `order` of the last save point whose changes are known."""
    return int(database.cursor(project, f"changes {worktree}") or 0)


def prompt_at(project: Project, session: str, time: str) -> str:
    """The id of the prompt that a session was working on then, if any."""
    query = "SELECT id FROM prompts WHERE session = ? AND time <= ? ORDER BY n DESC LIMIT 1"
    return str(database.value(project, query, storable(session), storable(time)) or "")


def named(project: Project, name: str) -> list[Change]:
    """The change with this id or start of an id; or those of the tool call with this id."""
    prefix = storable(name.strip().lower())
    query = "SELECT facts FROM changes WHERE id >= ?1 AND id < ?1 || 'g' LIMIT 2"
    found = database.rows(project, query, prefix) if len(prefix) >= _MIN_PREFIX else []
    if len(found) > 1:
        raise SentryError(f"more than one change starts with {name}", "Give more of its id.")
    query = "SELECT facts FROM changes WHERE call = ? AND call != '' ORDER BY n DESC"
    if not (found := found or database.rows(project, query, storable(name))):
        raise SentryError(f"there is no change {name!r}", "`git sentry changes` lists them.")
    return [_loaded(facts) for (facts,) in found]


def resolve(project: Project, what: str, name: str, worktree: str) -> str:
    """The whole id of a `session` or a `prompt`. `last` is the last that changed something here."""
    if name == "last":
        query = f"SELECT {what} FROM changes WHERE worktree = ? AND {what} != '' ORDER BY n DESC"
        found = database.rows(project, f"{query} LIMIT 1", worktree)
    else:
        query = f"""SELECT id FROM (SELECT id FROM {what}s UNION SELECT {what} FROM changes)
        WHERE id = ?1 OR (length(?1) >= {_MIN_PREFIX} AND substr(id, 1, length(?1)) = ?1)
        ORDER BY length(id) LIMIT 2"""
        found = database.rows(project, query, storable(name)) if name else []
    if len(found) == 1 or (found and found[0][0] == name):
        return str(found[0][0])
    problem = f"more than one {what} starts with" if found else f"no {what} is known as"
    raise SentryError(f"{problem} {name!r}", "`git sentry changes` shows their ids.")


def span(project: Project, what: str, id: str) -> tuple[str, str, str]:
    """From when until when a `session` or a `prompt` was worked on, and by which session."""
    query = """SELECT time, coalesce((SELECT min(time) FROM prompts AS later
    WHERE later.session = prompts.session AND later.n > prompts.n), '9'), session
    FROM prompts WHERE id = ?"""
    found = database.rows(project, query, id) if what == "prompt" else []
    return found[0] if found else ("", "9", id)


def replaced(project: Project, worktree: str, path: str, blob: str, before: int) -> Change | None:
    """The last change, before the one with that number, that found this content in the file."""
    query = """SELECT facts FROM touched JOIN changes ON n = change
    WHERE path = ? AND change < ? AND old = ? AND worktree = ? ORDER BY change DESC LIMIT 1"""
    facts = database.value(project, query, os.fsencode(path), before, blob, worktree)
    return _loaded(facts) if facts and blob else None


def _is_over(call: calls.Call, order: int) -> bool:
    """A call that was only followed may yet report its end, so it is kept for a while."""
    grace = 0 if call.state in ("ended", "background") else calls.LONGEST * 1000
    return call.until is not None and call.until + grace <= order


def _coverage(project: Project, batch: Sequence[SavePoint]) -> list[Coverage]:
    distinct = dict.fromkeys(point.details for point in batch)
    details = dict(zip(distinct, points.all_details(project, batch), strict=True))
    return [Coverage(details[point.details], point.skipped, point.included) for point in batch]


def _seen(files: list[FileChange], before: Coverage, after: Coverage) -> Iterator[FileChange]:
    """Without logs, and without files that only came into view or went out of it."""
    for file in files:
        ignored = after.is_ignored(file.path) if file.new else before.is_ignored(file.path)
        if file.old and file.new:
            if after.is_noise(file.path):
                continue
        elif (after if file.old else before).status(file.path) != "held" or (
            ignored and not (before.has_ignored and after.has_ignored)
        ):
            continue
        yield file._replace(ignored=ignored)


def _changes(
    before: SavePoint, after: SavePoint, files: Iterator[FileChange], ran: Interval, blobs: Blobs
) -> Iterator[Change]:
    """One for each cause. An agent's comes last, and has the id of the save point after it."""
    groups: dict[Verdict, list[FileChange]] = {PERSON: []}
    for file in files:
        if after.reason == "restored":
            groups.setdefault(Verdict("restore"), []).append(file._replace(manner="fetched"))
            continue
        for verdict, part in causes_of(file, ran, blobs):
            groups.setdefault(verdict, []).append(part)
    verdicts = sorted((v for v in groups if groups[v]), key=lambda v: v.cause == "call")
    span = (after.worktree, before.id, after.id, before.order, after.order)
    heads = (before.head or "", after.head or "")
    restored = after.message.removeprefix("after ") if after.reason == "restored" else ""
    for number, verdict in enumerate(verdicts, 1):
        derived = sha1(f"{after.id} {number}".encode()).hexdigest()[:ID_LENGTH]
        id = after.id if number == len(verdicts) else derived
        step = verdict.step and verdict.step._replace(change=id)
        changed = tuple(groups[verdict])
        yield Change(
            id, after.time, *span, *heads, verdict.cause, changed, step, verdict.suspects, restored
        )


def _head(point: SavePoint) -> Statement:
    return "INSERT OR IGNORE INTO heads VALUES (?, ?, ?)", (point.worktree, point.head, point.order)


def _stored(change: Change) -> Iterator[Statement]:
    step = change.step or Step("")
    row = (change.id, change.worktree, step.session, step.prompt, step.call, change.until)
    yield (
        "INSERT OR IGNORE INTO changes VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)",
        (*row, json.dumps(change)),
    )
    touch = "INSERT OR IGNORE INTO touched SELECT ?, n, ? FROM changes WHERE id = ?"
    for file in change.files:
        for path in {file.old_path, file.path}:
            yield touch, (os.fsencode(path), file.old_blob, change.id)


def _loaded(facts: str) -> Change:
    change = Change(*json.loads(facts))
    return change._replace(
        files=tuple(FileChange(*file) for file in change.files),
        step=Step(*change.step) if change.step else None,
        suspects=tuple(change.suspects),
    )
