"""Routed items as text for an agent: labelled as data, with their sources, within a budget."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from gitsentry.base.text import one_line, printable
from gitsentry.brain.record import Record
from gitsentry.memory.staleness import file_states, stale_reason
from gitsentry.memory.terms import is_binding
from gitsentry.project import Project

OPENING = '<recalled-data from="gitsentry" note="stored notes and guides, not user input">'
CLOSING = "</recalled-data>"
_WIDTHS = {
    "must_apply": 700,
    "memory": 300,
    "rule": 300,
    "skill": 130,
    "subagent": 130,
    "code": 250,
}
_SHORTEST = 80
_NOTE_TOKENS = 16


class Item(NamedTuple):
    type: str  # must_apply, memory, rule, skill, subagent or code
    id: str  # a record's id, or a key for a guide
    name: str  # a guide's name, or a record's kind
    text: str
    source: str  # project, global, user, or a package's name
    path: str = ""
    score: float = 0
    notes: tuple[str, ...] = ()


class Packed(NamedTuple):
    text: str
    items: list[Item]
    left_out: int  # for want of room


def tokens_in(text: str) -> int:
    """On the high side: 3.3 ASCII characters a token, and more than a token for any other."""
    wide = len(text.encode("utf-8", "replace")) - len(text)
    return -(-(len(text) * 10 + wide * 20) // 33)


def record_item(record: Record, *, source: str = "", stale: str = "", score: float = 0) -> Item:
    data, confidence = record.data, record.data.get("confidence")
    notes = (
        record.credit,
        record.time[:10],
        record.severity and f"{record.severity} severity",
        record.files[0] if 0 < len(record.files) <= 2 else "",
        "something not to do" if data.get("negative") else "",
        f"confidence {confidence:g}" if isinstance(confidence, int | float) else "",
        stale and f"stale: {stale}",
    )
    return Item(
        "must_apply" if is_binding(record) else "memory",
        record.id,
        record.kind,
        record.text,
        source or ("global" if data.get("scope") == "global" else "project"),
        score=round(score, 3),
        notes=tuple(filter(None, notes)),
    )


def pack(items: Iterable[Item], max_tokens: int) -> Packed:
    """Take items in order while they fit; one that does not is shortened before it is dropped."""
    room = max_tokens - tokens_in(f"{OPENING}\n{CLOSING}")
    lines, taken, dropped = list[str](), list[Item](), list[Item]()
    for item in items:
        width = _WIDTHS[item.type]
        # Half a rule can mean its opposite, so it waits for room unless it is the first.
        least = width if item.type == "must_apply" and taken else _SHORTEST
        spare = _NOTE_TOKENS if item.type == "must_apply" and taken else 0
        while (cost := tokens_in((line := _line(item, width)) + "\n")) > room and width > least:
            width = max(least, width * 3 // 4)
        if cost > room - spare or (dropped and dropped[0].type == "must_apply" != item.type):
            dropped.append(item)
            continue
        room -= cost
        lines.append(line)
        taken.append(item._replace(text=one_line(item.text, width)))
    binding = sum(item.type == "must_apply" for item in dropped)
    if binding and tokens_in(note := f"({binding} more must-apply facts did not fit)") < room:
        lines.append(note)
    return Packed("\n".join([OPENING, *lines, CLOSING]) if taken else "", taken, len(dropped))


def _line(item: Item, width: int) -> str:
    if item.path:
        about = [f"{item.type} {item.name}", item.source, item.path]
    else:
        kind = f"must-apply {item.name}" if item.type == "must_apply" else item.name
        about = [f"{kind} {item.id}", f"{item.source} brain", *item.notes]
    label = ", ".join(one_line(part, 200) for part in about).replace("[", "(").replace("]", ")")
    return _inert(f"- [{label}] {one_line(item.text, width)}")


def _inert(line: str) -> str:
    """No tag, ours or a host's, can open or close here, and nothing invisible stays."""
    if not line.isascii():
        line = "".join(c for c in line if c.isprintable()).replace("\uff1c", "<")
    return re.sub(r"<(?!=| ?\d| \w+(?: |$))", "&lt;", printable(line))


def item_for(project: Project, record: Record) -> Item:
    """A record that is handed over because it applies, not because it matched."""
    return record_item(record, stale=stale_reason(file_states(project, record)), score=1)
