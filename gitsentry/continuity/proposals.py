"""Lessons that the history suggests."""

import json
import os
import time
from collections import Counter
from collections.abc import Iterator
from hashlib import sha256
from typing import Literal, NamedTuple

from gitsentry.base import clock
from gitsentry.base.text import one_line
from gitsentry.brain.record import Record
from gitsentry.continuity.fixes import Fix, fixes_in
from gitsentry.continuity.remarks import remarks
from gitsentry.memory.classify import words
from gitsentry.memory.facts import current
from gitsentry.memory.terms import listed
from gitsentry.project import Project
from gitsentry.recorder import read

RECURRING = 3
DAYS = 180
MAX_VIOLATIONS = 2000
MAX_SESSIONS = 100
_ALIKE = 0.6


class Proposal(NamedTuple):
    id: str
    becomes: Literal["rule", "skill"]
    text: str
    times: int
    last: str
    evidence: tuple[str, ...]  # ids of records, or of the sessions in which it was run or said
    steps: tuple[str, ...] = ()
    records: bool = False  # whether the evidence is records


def proposals(project: Project, days: int = DAYS) -> list[Proposal]:
    """Those not yet approved or rejected, the commonest first."""
    if not os.path.isdir(project.home):
        return []
    verdicts = standing_verdicts(project)
    judged = {id for verdict in verdicts for id in (verdict.key, *listed(verdict.data, "covers"))}
    since = clock.iso(time.time() - days * 86400)
    found = [
        p
        for find in (_from_violations, _from_commands, _from_prompts)
        for p in find(project, since)
    ]
    waiting = [p for p in found if judged.isdisjoint((p.id, *p.evidence))]
    return sorted(waiting, key=lambda proposal: (proposal.times, proposal.last), reverse=True)


def standing_verdicts(project: Project) -> list[Record]:
    """The last on each proposal, unless that reopened it."""
    last = {v.key: v for v in reversed(project.catalog.find(kinds=["verdict"]))}
    return [verdict for verdict in last.values() if verdict.data.get("verdict") != "reopened"]


def _from_violations(project: Project, since: str) -> Iterator[Proposal]:
    found = project.catalog.find(kinds=["violation", "block"], since=since, limit=MAX_VIOLATIONS)
    found = [r for r in found if not (r.teammate and r.data.keys() & {"by", "action"})]  # no text
    groups: list[tuple[set[str], list[Record]]] = []
    for record in reversed(current(project, found)):
        own = {word for word in words(record.text[:300]) if word.isalpha()}
        for shared, group in groups:
            same_key = record.key and record.key == group[0].key
            if same_key or len(own & shared) > _ALIKE * len(own | shared):
                group.append(record)
                break
        else:
            groups.append((own, [record]))
    for _, group in groups:
        if len(group) >= RECURRING:
            usual = Counter(one_line(record.text, 300) for record in group).most_common(1)[0][0]
            ids = tuple(record.id for record in reversed(group))
            text = f"Do not repeat this violation: {usual}"
            yield Proposal(
                _id(group[0].id), "rule", text, len(group), group[-1].time, ids, records=True
            )


def _from_commands(project: Project, since: str) -> Iterator[Proposal]:
    seen: dict[tuple[str, ...], tuple[Fix, str, list[str]]] = {}
    for session in read.sessions(project, limit=MAX_SESSIONS, since=since):
        calls = read.calls(project, session.id, limit=2000)
        for fix in dict.fromkeys(fixes_in(calls)):
            entry = seen.setdefault((fix.failed, *fix.steps), (fix, calls[-1].time, []))
            entry[2].append(session.id)
    for key, (fix, last, sessions) in seen.items():
        if len(set(sessions)) < 2 and not fix.supplies_something:
            continue  # once, it may have been a slip
        error = f" ({one_line(fix.error, 120)})" if fix.error else ""
        remedy = ", then ".join(f"`{one_line(step, 200)}`" for step in fix.steps)
        text = f"When `{one_line(fix.failed, 200)}` fails{error}, run {remedy}."
        evidence = tuple(dict.fromkeys(sessions))
        yield Proposal(_id(*key), "skill", text, len(sessions), last, evidence, fix.steps)


def _from_prompts(project: Project, since: str) -> Iterator[Proposal]:
    sessions = read.sessions(project, limit=MAX_SESSIONS, since=since)
    typed = ((s.id, p) for s in sessions if s.host != "python" for p in read.prompts(project, s.id))
    for text, last, said_in in remarks(sorted(typed, key=lambda pair: pair[1].time)):
        yield Proposal(_id(*words(text)), "rule", text, len(said_in), last, said_in)


def _id(*parts: str) -> str:
    return sha256(json.dumps(parts).encode()).hexdigest()[:8]
