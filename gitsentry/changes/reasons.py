"""Why an agent made a change: the prompt, its own words, and the tests that it ran afterwards.

The recorder has these for a month, on this machine. For committed lines they are also filed in the
brain, for the user's own machines.
"""

import time
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from gitsentry.brain.record import Record
from gitsentry.changes import database, versions
from gitsentry.changes.calls import IDLE
from gitsentry.changes.model import Step
from gitsentry.memory.settings import SESSIONS
from gitsentry.project import Project
from gitsentry.recorder import read
from gitsentry.recorder.evidence import is_test, last_test
from gitsentry.recorder.model import Call, Prompt, Turn, with_ids

KIND = "reason"
_MOST_TESTS = 3
_MOST_FILED = 2000  # characters of one text
_PER_RECORD = 40  # changes


class Reason(NamedTuple):
    prompt: str = ""
    explanation: str = ""  # what the agent said before the call, and after it
    command: str = ""
    tests: Sequence[str] = ()
    model: str = ""
    teammate: str = ""  # who shared it, if it is not the user's own


class Reasons:
    """Reads each session once."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._sessions: dict[str, _Recorded] = {}

    def of(self, step: Step) -> Reason:
        recorded, filed = self.recorded(step), self.filed(step)
        return Reason._make(now or then for now, then in zip(recorded, filed, strict=True))

    def session(self, id: str) -> "_Recorded":
        return self._sessions.setdefault(id, _Recorded(self._project, id))

    def prompt_text(self, step: Step) -> str:
        return self.session(step.session).prompt_of(step)[0].text

    def command(self, step: Step) -> str:
        call = self.session(step.session).call_of(step)
        return call.command if call else ""

    def recorded(self, step: Step) -> Reason:
        return self.session(step.session).reason(step) if step.change else Reason()

    def filed(self, step: Step) -> Reason:
        if not step.change or not self._project.store.exists:
            return Reason()
        for record in self._project.catalog.find(kinds=[KIND], key=_key(step)):
            changes = record.data.get("changes")
            if isinstance(changes, dict) and isinstance(said := changes.get(step.change), dict):
                tests = said.get("tests")
                texts = [str(said.get(name, "")) for name in ("explanation", "command", "model")]
                ran = list(map(str, tests)) if isinstance(tests, list) else []
                return Reason(record.text, texts[0], texts[1], ran, texts[2], record.teammate)
        return Reason()


class _Recorded:
    def __init__(self, project: Project, session: str) -> None:
        self._project, self._id = project, session

    @cached_property
    def prompts(self) -> list[Prompt]:
        return read.prompts(self._project, self._id)

    @cached_property
    def calls(self) -> list[Call]:
        return read.calls(self._project, self._id)

    @cached_property
    def _by_id(self) -> dict[tuple[str, str], list[Call]]:
        found = defaultdict(list)
        for call in self.calls:
            found[call.id, call.name].append(call)
        return found

    @cached_property
    def turns(self) -> list[Turn]:
        return read.turns(self._project, self._id)

    def prompt_of(self, step: Step) -> tuple[Prompt, str]:
        """The prompt that a step served, and the time of the next one."""
        if not self.prompts and self.turns:  # a program's task is in its first request
            return Prompt("", self.turns[0].input), "9"
        times = [prompt.time for prompt in self.prompts]
        number = bisect_right(times, step.time)
        prompt = self.prompts[number - 1] if number and step.prompt else Prompt("")
        return prompt, times[number] if number < len(times) else "9"

    def call_of(self, step: Step) -> Call | None:
        """The recorder notes a call when it ends, so it is the first of its id since the step."""
        same = self._by_id.get((step.call, step.tool), ())
        return next((call for call in same if call.time >= step.time), None)

    def reason(self, step: Step) -> Reason:
        (prompt, until), call = self.prompt_of(step), self.call_of(step)
        later = [c for c in self.calls if (call.time if call else step.time) <= c.time < until]
        runs = [c for c in later if is_test(c.command)]
        chosen = runs[: _MOST_TESTS - 1] + runs[_MOST_TESTS - 1 :][-1:]
        turns = [turn for turn in self.turns if turn.agent == step.agent]
        id = with_ids([call], turns)[0].id if call else step.call
        asked = [n for n, t in enumerate(turns) if any(c["id"] == id for c in t.tools)]
        said, model = [], step.model
        if asked:
            before = (
                t for t in turns[asked[0] :: -1] if t.time >= prompt.time or t is turns[asked[0]]
            )
            after = (turn for turn in turns[asked[0] + 1 :] if turn.time < until)
            said = [_first_words(before), _first_words(after)]
            model = turns[asked[0]].model or model
        explanation = "\n\n".join(filter(None, said)) or prompt.output
        tests = list(dict.fromkeys(last_test([run]) for run in chosen))
        return Reason(prompt.text, explanation, call.command if call else "", tests, model)


def file_reasons(project: Project) -> None:
    """Put the reasons for committed lines in the brain; again, if their turn has gone on since."""
    waiting = [id for (id,) in database.rows(project, "SELECT change FROM unexplained")]
    allowed = project.settings.get(SESSIONS)
    reasons, by_prompt, finished = Reasons(project), defaultdict(list), []
    for step in versions.steps(project, waiting).values():
        now = _cut(reasons.recorded(step))
        if allowed and (now.prompt or now.explanation) and now != reasons.filed(step):
            by_prompt[step.session, _key(step), now.prompt].append((step, now))
        if _is_over(project, step):
            finished.append(step.change)
    for (session, key, prompt), found in by_prompt.items():
        for start in range(0, len(found), _PER_RECORD):
            changes = {s.change: _stored(r) for s, r in found[start : start + _PER_RECORD]}
            record = Record(KIND, prompt, session=session, key=key, data={"changes": changes})
            project.ledger.append(record, clean=True)  # the recorder has redacted it
    database.execute(
        project, [("DELETE FROM unexplained WHERE change = ?", (id,)) for id in finished]
    )


def _key(step: Step) -> str:
    return step.prompt or step.session


def _first_words(turns: Iterable[Turn]) -> str:
    return next((turn.output for turn in turns if turn.output.strip()), "")


def _cut(reason: Reason) -> Reason:
    return reason._replace(
        prompt=reason.prompt[: 2 * _MOST_FILED],
        explanation=reason.explanation[:_MOST_FILED],
        command=reason.command[: _MOST_FILED // 4],
    )


def _stored(reason: Reason) -> dict[str, Any]:
    fields = reason._asdict()
    return {
        name: fields[name] for name in ("explanation", "command", "tests", "model") if fields[name]
    }


def _is_over(project: Project, step: Step) -> bool:
    query = """SELECT 1 FROM prompts WHERE session = ?1 AND time > ?2
    UNION ALL SELECT 1 FROM sessions WHERE id = ?1
    GROUP BY id HAVING max(ended) OR max(seen) < ?3"""
    return bool(database.rows(project, query, step.session, step.time, time.time() - IDLE))
