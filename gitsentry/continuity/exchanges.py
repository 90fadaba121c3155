"""A session as records to search: each prompt, with what the agent said and did about it."""

import os
import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from hashlib import sha256
from typing import NamedTuple

from gitsentry.brain.record import Record
from gitsentry.session.handoff.evidence import requests
from gitsentry.session.recorder.model import Call, Prompt, Summary, Turn
from gitsentry.text import one_line

KIND = "exchange"
PART = int(os.environ.get("PART", 2400))  # characters; the model reads little more of one record
MOST_FILES = 30
_HEADING = 200
_SMALL_TALK = 200  # a shorter reply to a prompt that asks for nothing tells nothing
_MADE = re.compile(r"(?m)^\[[^\]\n]{1,200} ([0-9a-f]{7,40})\] (.+)")
_MESSAGE = re.compile(r"""\bcommit\b[^\n|;&]*? -a?m ?["'](?:\$\(cat <<.{1,12}\n\s*)?([^\n"']+)""")


class Activity(NamedTuple):
    """A stretch of one session, each list oldest first."""

    prompts: Sequence[Prompt]
    turns: Sequence[Turn]
    calls: Sequence[Call]


class Commit(NamedTuple):
    id: str  # abbreviated; empty if git was told to be quiet
    subject: str


def exchanges(session: Summary, activity: Activity, request: str = "") -> Iterator[Record]:
    """`request` is the last before this stretch, which "go ahead" would be about."""
    starts = [prompt.time for prompt in activity.prompts]
    turns: list[list[Turn]] = [[] for _ in range(len(starts) + 1)]
    calls: list[list[Call]] = [[] for _ in range(len(starts) + 1)]
    for turn in activity.turns:
        if turn.output and not turn.agent:
            turns[bisect_right(starts, turn.time)].append(turn)
    for call in activity.calls:
        if not call.failed:
            calls[bisect_right(starts, call.time)].append(call)
    for prompt, said, done in zip([None, *activity.prompts], turns, calls, strict=True):
        asked = requests([prompt] if prompt else [])
        request = asked[0] if asked else request
        heading = one_line(request or (prompt.text if prompt else ""), _HEADING)
        files, commits = _changed(done), _commits(done)
        told = sum(len(turn.output) for turn in said)
        if not (asked or told > _SMALL_TALK or ((files or commits) and (said or heading))):
            continue
        time = prompt.time if prompt else min(item.time for item in (*said[:1], *done[:1]))
        lines = [line for turn in said for line in turn.output.splitlines()]
        lines += [f"Committed: {commit.subject}" for commit in commits]
        for number, part in enumerate(_parts(request.splitlines() if asked else [], lines, heading)):
            data = {"host": session.host, "branch": session.branch, "part": number}
            yield Record(
                KIND,
                part,
                id=sha256(ascii((session.id, time, number)).encode()).hexdigest()[:12],
                time=time,
                session=session.id,
                files=files,
                commit=next((commit.id for commit in reversed(commits) if commit.id), ""),
                data={name: value for name, value in data.items() if value},
            )


def _parts(asked: list[str], lines: list[str], heading: str) -> Iterator[str]:
    """Each starts with the request, so that it can be understood alone."""
    opening = [f"Asked: {heading}"] if heading else []
    part = [f"Asked: {asked[0]}", *asked[1:]] if asked else list(opening)
    everything, part, size = [*part, "", *lines], [], 0
    for line in everything:
        if size + len(line) > PART and size > PART // 4:
            yield _joined(part)
            part, size = [*opening, ""], 0
        part.append(line)
        size += len(line)
    yield _joined(part)


def _joined(lines: list[str]) -> str:
    return re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip()


def _changed(calls: Sequence[Call]) -> tuple[str, ...]:
    paths = (path for call in calls if call.kind == "write" for path in call.paths)
    return tuple(path for path in dict.fromkeys(paths) if not os.path.isabs(path))[:MOST_FILES]


def _commits(calls: Sequence[Call]) -> list[Commit]:
    found = []
    for call in calls:
        if " commit" in call.command and "git" in call.command:
            printed = [Commit(*match) for match in _MADE.findall(call.output)]
            found += printed or [Commit("", text) for text in _MESSAGE.findall(call.command)]
    return found
