"""A session turn by turn, with what each tool call changed in the files."""

from collections import defaultdict, deque
from collections.abc import Iterator
from typing import Any, NamedTuple

from gitsentry.changes import timeline
from gitsentry.changes.model import Change as Caused
from gitsentry.changes.settle import save_present, settle_changes
from gitsentry.ops.changes import diff_of
from gitsentry.project import Project
from gitsentry.recorder import read
from gitsentry.recorder.maintenance import catch_up
from gitsentry.recorder.model import Call, Prompt, Summary, Turn, with_ids
from gitsentry.savepoints.diff import Change
from gitsentry.savepoints.patch import patch_of


class Action(NamedTuple):
    call: Call
    changes: tuple[Change, ...] = ()
    patch: str = ""
    ids: tuple[str, ...] = ()  # for `revert`

    def as_json(self) -> dict[str, Any]:
        return self.call._asdict() | {
            "changes": self.changes,
            "patch": self.patch,
            "change_ids": self.ids,
        }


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
    caused, turns = _caused(project, summary, calls), read.turns(project, summary.id)
    calls = with_ids(calls, turns)

    def action(place: int) -> Action:
        changes = caused.get(place, [])
        files = [file for change in changes for file in _files(change)]
        entries = [entry for change in changes if patches for entry in diff_of(project, change)]
        text = "".join(f"{line}\n" for line in patch_of(project, entries)) if entries else ""
        return Action(calls[place], tuple(files), text, tuple(change.id for change in changes))

    waiting: dict[str, deque[int]] = defaultdict(deque)
    for place, call in enumerate(calls):
        waiting[call.id].append(place)
    made = [
        (turn, [waiting[tool["id"]].popleft() for tool in turn.tools if waiting[tool["id"]]])
        for turn in turns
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


def _files(change: Caused) -> Iterator[Change]:
    for file in change.files:
        yield from [Change("deleted", file.was)] if file.was else []
        yield Change("added" if file.was else file.status, file.path)


def _caused(project: Project, session: Summary, calls: list[Call]) -> dict[int, list[Caused]]:
    """The session's changes by the place of their call, oldest first.

    A change that parallel calls share goes with the last of them.
    """
    if project.is_global or not calls:
        return {}
    if not session.ended:
        save_present(project)
    settle_changes(project)
    found = defaultdict(list)
    for change in reversed(timeline.find(project, session=session.id)):
        step = change.step
        assert step
        same = (n for n, call in enumerate(calls) if call.time >= step.time and call.kind != "read")
        if (place := next((n for n in same if step.call in ("", calls[n].id)), None)) is not None:
            found[place].append(change)
    return found
