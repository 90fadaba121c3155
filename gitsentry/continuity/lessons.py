"""The rules that a person states in a prompt, kept in their words."""

from collections.abc import Iterable
from hashlib import sha256

from gitsentry.brain.record import Record
from gitsentry.continuity.statements import rules_in
from gitsentry.memory.classify import words
from gitsentry.memory.facts import current
from gitsentry.project import Project
from gitsentry.recorder.model import Prompt

MOST_IN_A_PROMPT = 5
MOST_AT_START = 8


def learn(project: Project, session: str, prompts: Iterable[Prompt]) -> list[Record]:
    """Returns the new lessons. One that is stated again replaces its earlier statement."""
    stated = {
        _digest(*words(rule)): (rule, prompt.time)
        for prompt in prompts
        for rule in rules_in(prompt.text)[:MOST_IN_A_PROMPT]
    }
    lessons = []
    for key, (rule, time) in stated.items():
        id, earlier = _digest(session, key), project.catalog.find(kinds=["lesson"], key=key)
        if not project.catalog.get(id) and all(other.time < time for other in earlier):
            data = {"supersedes": [other.id for other in earlier[:10]]} if earlier else {}
            lessons.append(Record("lesson", rule, id, time, session, key=key, data=data))
    return project.ledger.extend(lessons)


def standing(project: Project, session: str) -> list[Record]:
    """For the start of a context: the session's own, then the newest. Routing brings the rest."""
    if not project.store.exists:
        return []
    found = project.catalog.find(kinds=["lesson"], order="time", limit=200)
    mine = [lesson for lesson in current(project, found) if not lesson.teammate]
    return sorted(mine, key=lambda lesson: lesson.session != session)[:MOST_AT_START]


def _digest(*parts: str) -> str:
    return sha256(ascii(parts).encode()).hexdigest()[:12]
