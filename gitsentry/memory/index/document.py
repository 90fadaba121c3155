"""Records as an index holds them."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from gitsentry.base.english import TELLS_TIME
from gitsentry.base.words import terms
from gitsentry.brain.kinds import AUDIT_KINDS
from gitsentry.brain.record import Record
from gitsentry.memory.terms import listed

MAX_NAME = 200  # of what a database puts in a B-tree
NEVER = "~"  # sorts after every time


class Document(NamedTuple):
    """The field names are the column names in every index."""

    id: str
    kind: str
    time: str
    clock: int
    session: str
    author: str
    severity: str
    valid_from: str
    valid_until: str
    asks: int
    dated: int
    length: int
    files: str  # each between line breaks, like the tags
    tags: str
    terms: str


class Ending(NamedTuple):
    """`cause` superseded or retracted `target`."""

    target: str
    cause: str
    time: str
    valid_from: str


class Changes(NamedTuple):
    """What a run of arrivals does to an index."""

    added: list[tuple[int, Record, Document]]
    endings: list[Ending]
    erased: list[str]
    arrived: list[str]  # whatever the index holds under these ids is out of date


def changes(arrivals: list[tuple[int, Record]], audit: bool = False) -> Changes:
    erased, endings, added = [], list[Ending](), []
    for n, record in arrivals:
        if record.erased:
            erased.append(storable(record.id))
        elif record.kind == "erasure":
            erased += _ids(record, "ids")
        elif record.kind == "retraction":  # what was forgotten is hidden at every time
            endings += (Ending(id, storable(record.id), "", "") for id in _ids(record, "ids"))
        else:
            when = storable(record.time), _time(record, "valid_from")
            endings += (Ending(id, storable(record.id), *when) for id in _ids(record, "supersedes"))
        if not record.erased and (record.kind in AUDIT_KINDS) == audit:
            added.append((n, record, document(record)))
    return Changes(added, endings, erased, [storable(record.id) for _, record in arrivals])


def document(record: Record) -> Document:
    words = terms("\n".join([record.text, *record.files, *record.tags]))
    if re.match("[0-9a-fA-F]{7}", record.commit):
        words.append(record.commit[:7].lower())
    return Document(
        storable(record.id),
        storable(record.kind),
        storable(record.time[:MAX_NAME]),
        record.clock,
        storable(record.session[:MAX_NAME]),
        storable(record.author),
        storable(record.severity),
        _time(record, "valid_from"),
        _time(record, "valid_until") or NEVER,
        int(bool(re.search(r"[?\uff1f](\s|$)", record.text))),
        int(bool(re.search(TELLS_TIME, record.text[:2000].lower()))),
        len(words),
        _lines(record.files),
        _lines(tag.strip().casefold() for tag in record.tags),
        " ".join(words),
    )


def storable(text: str) -> str:
    """Databases hold neither NUL nor the surrogates that stand for bytes in a non-UTF-8 name."""
    return text.encode("utf-8", "backslashreplace").decode().replace("\0", "\\x00")


def _lines(items: Iterable[str]) -> str:
    return storable("".join(f"\n{item}" for item in items) + "\n")


def _ids(record: Record, field: str) -> list[str]:
    ids = listed(record.data, field)
    return [storable(id) for id in ids if id != record.id and len(id) <= MAX_NAME]


def _time(record: Record, field: str) -> str:
    value = record.data.get(field)
    return storable(value) if isinstance(value, str) else ""
