"""A session as records to search: each prompt, with what the agent said and did about it."""

import os
import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from hashlib import sha256
from operator import itemgetter

from gitsentry.base.text import one_line
from gitsentry.brain.record import Record
from gitsentry.memory.passage import ASKED
from gitsentry.recorder.activity import DELEGATING, Activity
from gitsentry.recorder.evidence import Commit, commits_in, requests
from gitsentry.recorder.model import Call, Summary, Turn
from gitsentry.recorder.nudges import SMALL_TALK

PART = 2400  # characters; the model reads little more of one record
MOST_FILES = 30
_HEADING = 200
_TRUNKS = ("", "HEAD", "main", "master", "trunk", "develop")  # other branches name their subject
# What a client puts after a subagent's report, or in its place while the subagent runs on.
_BOOKKEEPING = re.compile(
    r"(?ms)^(?:agentId: |<usage>|totalDurationMs: ).*|\A(?:Async agent|isAsync).*"
)


def exchanges(session: Summary, activity: Activity) -> Iterator[Record]:
    """A prompt such as "go ahead" is filed under the request before it."""
    starts = [prompt.time for prompt in activity.prompts]
    turns: list[list[Turn]] = [[] for _ in range(len(starts) + 1)]
    calls: list[list[Call]] = [[] for _ in range(len(starts) + 1)]
    for turn in activity.turns:
        turns[bisect_right(starts, turn.time)].append(turn)
    for call in activity.calls:
        calls[bisect_right(starts, call.time)].append(call)
    request = next(reversed(requests(activity.earlier)), "")
    for prompt, said, done in zip([None, *activity.prompts], turns, calls, strict=True):
        asked = "".join(requests([prompt] if prompt else []))
        request = asked or request
        heading = one_line(request or (prompt.text if prompt else ""), _HEADING)
        files, commits = _changed(done), commits_in(done)
        told = _account(said, done, commits)
        if not (asked or len(told) > SMALL_TALK or commits or (files and (told or heading))):
            continue
        time = prompt.time if prompt else min([t.time for t in said] + [c.time for c in done])
        branch = said[-1].branch if said and said[-1].branch else session.branch
        for number, part in enumerate(_parts(asked or heading, heading, told)):
            data = {"host": session.host, "part": number}
            yield Record(
                "exchange",
                part,
                id=sha256(ascii((session.id, time, number)).encode()).hexdigest()[:12],
                time=time,
                session=session.id,
                files=files,
                tags=(branch,) if branch not in _TRUNKS else (),
                commit=next((commit.id for commit in reversed(commits) if commit.id), ""),
                data={name: value for name, value in data.items() if value},
            )


def _account(said: Sequence[Turn], done: Sequence[Call], commits: Sequence[Commit]) -> str:
    """What the agent said and its subagents reported, in order, and then the commits."""
    reports = [(c.time, _BOOKKEEPING.sub("", c.output)) for c in done if c.name in DELEGATING]
    spoken = sorted([*((turn.time, turn.output) for turn in said), *reports], key=itemgetter(0))
    return "\n".join([*(text for _, text in spoken), *(f"Committed: {c.subject}" for c in commits)])


def _parts(asked: str, heading: str, told: str) -> Iterator[str]:
    """Each starts with the request, so that it can be understood alone."""
    part, size = list[str](), 0
    for line in (f"{ASKED}{asked}\n\n{told}" if asked else told).split("\n"):
        if size + len(line) > PART and size > PART // 4:
            yield _joined(part)
            part, size = [f"{ASKED}{heading}\n"] if heading else [], 0
        part.append(line)
        size += len(line)
    yield _joined(part)


def _joined(lines: list[str]) -> str:
    return re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip()


def _changed(calls: Sequence[Call]) -> tuple[str, ...]:
    paths = (path for call in calls if call.kind == "write" for path in call.paths)
    return tuple(path for path in dict.fromkeys(paths) if not os.path.isabs(path))[:MOST_FILES]
