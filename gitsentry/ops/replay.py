"""A session turn by turn, with what each tool call changed in the files."""

from collections import defaultdict, deque
from itertools import groupby, pairwise
from typing import Any, NamedTuple

from gitsentry.base import clock
from gitsentry.project import Project
from gitsentry.recorder import read, store
from gitsentry.recorder.maintenance import catch_up
from gitsentry.recorder.model import Call, Prompt, Summary, Turn
from gitsentry.savepoints import diff
from gitsentry.savepoints.diff import Change
from gitsentry.savepoints.patch import patch
from gitsentry.savepoints.points import SavePoint, list_points, worktree_key
from gitsentry.shell.readonly import is_read_only
from gitsentry.shell.walk import trace

_LAST_SAVE = 60  # seconds after a session's last event in which its closing save is made


class Action(NamedTuple):
    call: Call
    changes: tuple[Change, ...] = ()
    patch: str = ""

    def as_json(self) -> dict[str, Any]:
        return self.call._asdict() | {"changes": self.changes, "patch": self.patch}


class Step(NamedTuple):
    turn: Turn
    calls: tuple[Action, ...]

    def as_json(self) -> dict[str, Any]:
        changes = [change for action in self.calls for change in action.changes]
        return self.turn._asdict() | {"calls": self.calls, "changes": changes}


class Replay(NamedTuple):
    session: Summary
    children: list[Summary]
    prompts: list[Prompt]
    turns: list[Step]
    calls: list[Action]  # those of no known turn: all, for a host that has no transcript


def replay(
    project: Project,
    session: str,
    *,
    limit: int | None = None,
    offset: int = 0,
    patches: bool = False,
) -> Replay:
    """`limit` and `offset` page through the turns, and through the calls that have none."""
    catch_up(project)
    summary = read.resolve(project, session)
    prompts, calls = read.prompts(project, summary.id), read.calls(project, summary.id)
    spans = _spans(project, summary, calls, prompts)

    def action(place: int) -> Action:
        if place not in spans:
            return Action(calls[place])
        changed = tuple(diff.changes(project, *spans[place]))
        if not patches:
            return Action(calls[place], changed)
        lines = patch(project, *spans[place])
        return Action(calls[place], changed, "".join(f"{line}\n" for line in lines))

    waiting: dict[str, deque[int]] = defaultdict(deque)
    for place, call in enumerate(calls):
        waiting[call.id].append(place)
    made = [
        (turn, [waiting[tool["id"]].popleft() for tool in turn.tools if waiting[tool["id"]]])
        for turn in read.turns(project, summary.id)
    ]
    page = slice(offset, None if limit is None else offset + limit)
    steps = []
    for turn, places in made[page]:
        # A transcript is read late, so the first call knows better how the turn found the tree.
        savepoint = next((calls[p].savepoint for p in places), "") or turn.savepoint
        steps.append(Step(turn._replace(savepoint=savepoint), tuple(map(action, places))))
    loose = sorted(place for places in waiting.values() for place in places)
    children = read.sessions(project, parent=summary.id, since=summary.started)
    return Replay(summary, children, prompts, steps, [action(place) for place in loose[page]])


def _spans(
    project: Project, session: Summary, calls: list[Call], prompts: list[Prompt]
) -> dict[int, tuple[str, str | None]]:
    """A call's place -> the save points before and after it; None is the present.

    Of the calls that share a save point, the last that could write is the one that did: had an
    earlier one changed anything, the next would have begun with a new save point.
    """
    query = "SELECT coalesce(state ->> 'saves', 1) FROM sessions WHERE id = ?"
    if project.is_global or not calls or not store.rows(project, query, (session.id,))[0][0]:
        return {}
    following = _successors(project)
    closed = clock.iso(clock.epoch(session.last_activity) + _LAST_SAVE)
    spans: dict[int, tuple[str, str | None]] = {}
    for point, run in groupby(range(len(calls)), lambda place: calls[place].savepoint):
        if point not in following:
            continue
        writers = (p for p in reversed(list(run)) if _may_write(project, calls[p]))
        if (place := next(writers, None)) is None:
            continue
        # What changed after the agent had stopped is the person's doing.
        deadline = next((p.time for p in prompts if p.time > calls[place].time), closed)
        if after := following[point]:
            if after.time <= deadline:
                spans[place] = point, after.id
        elif deadline > clock.iso() and not session.ended:
            spans[place] = point, None
    return spans


def _successors(project: Project) -> dict[str, SavePoint | None]:
    """Each save point's next in its worktree; None for this worktree's newest."""
    points = sorted(list_points(project, everywhere=True), key=lambda p: (p.worktree, p.order))
    here = [point for point in points if point.worktree == worktree_key(project)]
    following = {old.id: new for old, new in pairwise(points) if old.worktree == new.worktree}
    return {**following, **{point.id: None for point in here[-1:]}}


def _may_write(project: Project, call: Call) -> bool:
    if call.kind == "shell" and call.command:
        return not is_read_only(trace(call.command, project.repo.root, "posix"))
    return call.kind != "read" and not (call.kind == "write" and call.failed)
