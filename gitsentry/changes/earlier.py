"""The calls behind save points of format 1, which noted neither their start nor their end."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from gitsentry.base.events import Tool
from gitsentry.changes.calls import Call, State
from gitsentry.changes.intent import Intent, intent_of
from gitsentry.changes.model import Step
from gitsentry.project import Project
from gitsentry.recorder import read
from gitsentry.savepoints.points import SavePoint


def recorded_calls(project: Project, points: Sequence[SavePoint]) -> Iterator[Call]:
    """From the recorder, which knows the save point that each call found. Oldest first."""
    spans = {before.id: (before, after) for before, after in pairwise(points)}
    for session in read.sessions(project, since=points[0].time):
        prompts = [prompt.time for prompt in read.prompts(project, session.id)]
        # Had an earlier call changed anything, the next would have begun with a new save point.
        last = {
            call.savepoint: (call, intent)
            for call in read.calls(project, session.id)
            if call.savepoint in spans and (intent := _intent(project, call))
        }
        for call, intent in last.values():
            before, after = spans[call.savepoint]
            resumed = any(call.time < time <= after.time for time in prompts)
            state: State = (
                "followed" if after.session == session.id and not resumed else "abandoned"
            )
            number = sum(time <= call.time for time in prompts)
            prompt = f"{session.id[:8]}-{number}" if number else ""
            facts = (session.host, session.model, prompt, call.id, call.agent, call.name, call.time)
            yield Call(0, state, before.order, after.order, Step(session.id, *facts), intent)


def _intent(project: Project, call: read.Call) -> Intent | None:
    if call.kind == "write":
        return None if call.failed else Intent(dict.fromkeys(call.paths, "typed"))
    if call.kind != "shell" or not call.command:
        return None if call.kind == "read" else Intent(other="generated")
    tool = Tool("shell", call.name, command=call.command)
    intent = intent_of(project.repo, tool, project.repo.root)
    return intent if intent.named or intent.other else None
