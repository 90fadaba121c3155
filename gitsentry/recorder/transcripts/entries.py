"""What a transcript says, in terms that belong to no host."""

import os
from collections.abc import Sequence
from datetime import datetime
from typing import Any, NamedTuple

from gitsentry.base import clock
from gitsentry.recorder.model import Usage
from gitsentry.recorder.usage import count

Json = dict[str, Any]
# How far a source has been read, and what its reader must know to go on. Any JSON.
Place = dict[str, Any]


class Source(NamedTuple):
    """One agent's part of a session."""

    host: str
    session: str
    path: str
    agent: str = ""  # a subagent's id
    cwd: str = ""  # where it started; known only for those that were searched for
    started: str = ""


class Heard(NamedTuple):
    """Text that went to the model."""

    time: str
    text: str
    prompt: str = ""  # the part of it that the person typed


class Request(NamedTuple):
    """A tool call, as the model asked for it."""

    id: str
    name: str
    input: Any = None


class Response(NamedTuple):
    """All or part of a response. Parts share an id; one without belongs to the next that has."""

    id: str
    time: str
    model: str = ""
    usage: Usage | None = None
    text: str = ""
    requests: Sequence[Request] = ()
    agent: str = ""
    branch: str = ""
    originals: Sequence[str] = ()  # if a turn with one of these ids exists, this is a copy of it


class Result(NamedTuple):
    id: str  # its request's
    time: str
    output: Any = None
    failed: bool = False


class Compacted(NamedTuple):
    tokens: int = 0  # what is left


class Window(NamedTuple):
    tokens: int


class Unknown(NamedTuple):
    """A line that is damaged, or of a type that this release has not met."""


Entry = Heard | Response | Result | Compacted | Window | Unknown


def table(value: Any) -> Json:
    return value if isinstance(value, dict) else {}


def tables(value: Any) -> list[Json]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def string(value: Any) -> str:
    return value if isinstance(value, str) else ""


def moment(value: Any) -> str:
    """A time in ISO 8601 or in epoch milliseconds; the present, if it is neither."""
    try:
        if not isinstance(value, str):
            return clock.iso(count(value) / 1000 or None)
        parsed = datetime.fromisoformat(value)
        is_stored_form = len(value) == 24 and value[10::13] == "TZ"
        return value if is_stored_form else clock.iso(parsed.timestamp())
    except (ValueError, OverflowError, OSError):
        return clock.iso()


def seconds(time: str) -> float:
    """`clock.epoch`, for where it is called for every line."""
    return datetime.fromisoformat(time).timestamp()


def root_of(folder: str, roots: Sequence[str]) -> str:
    """The working tree among `roots` that holds `folder`; empty if it is another repository's."""
    folder = os.path.realpath(folder) if os.path.isabs(folder) else ""
    known = {os.path.normcase(root): root for root in roots}
    while os.path.normcase(folder) not in known:
        above = os.path.dirname(folder)
        if above == folder or os.path.isdir(os.path.join(folder, ".git")):
            return ""
        folder = above
    return known[os.path.normcase(folder)]
