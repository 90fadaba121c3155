"""Markdown notes: a record for each paragraph or list item, under its headings."""

import os
import re
from collections.abc import Iterator

from gitsentry.base.dates import stored_time
from gitsentry.base.errors import SentryError
from gitsentry.brain.kinds import kinds_with
from gitsentry.brain.record import Record
from gitsentry.memory.classify import classified, words
from gitsentry.memory.markdown import front_matter, header_list, pieces

_HEADINGS = set(kinds_with(lesson=True)) - {"note"}
_KINDS = {kind + ending: kind for kind in _HEADINGS for ending in ("", "s")} | {
    "adr": "decision",
    "postmortem": "incident",
    "postmortems": "incident",
    "outage": "incident",
    "conventions": "pattern",
}
_DATE = re.compile(r"\b\d{4}-(?:0[1-9]|1[0-2])-(?:0[1-9]|[12]\d|3[01])\b")
_PATH = re.compile(r"[\w.-]{1,100}(?:/[\w.-]{1,100}){0,20}")


def read_notes(text: str, root: str | None) -> Iterator[tuple[str, Record]]:
    """Kind, time and tags come from the header or the headings; files are those mentioned."""
    header, body = front_matter(text)
    tags = tuple(header_list(header.get("tags")))
    for piece in pieces(body):
        place = f"line {piece.line}"
        labels = [*reversed(piece.headings), str(header.get("kind") or header.get("type") or "")]
        kind = next((_KINDS[w] for label in labels for w in words(label) if w in _KINDS), "note")
        dated = _DATE.search("\n".join((piece.text[:14], *labels)))
        date = dated[0] if dated else header.get("date")
        try:
            time = stored_time(date) if date else ""
        except SentryError as error:
            raise SentryError(f"{place}: {error.cause}", error.remedy) from None
        topic = [name for name in piece.headings[-2:] if name.lower() not in _KINDS]
        note = f"{' / '.join(topic)}: {piece.text}" if topic else piece.text
        files = mentioned_files(piece.text, root) if root else ()
        yield place, classified(Record(kind, note, time=time, files=files, tags=tags))


def mentioned_files(text: str, root: str) -> tuple[str, ...]:
    names = (name.removeprefix("./").rstrip(".") for name in _PATH.findall(text[:20_000]))
    paths = dict.fromkeys(n for n in names if ("/" in n or "." in n) and ".." not in n)
    return tuple(path for path in paths if os.path.exists(os.path.join(root, path)))[:20]
