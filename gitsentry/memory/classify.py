"""What can be told about a record from its words alone."""

import re
from collections.abc import Sequence
from functools import cache

from gitsentry.brain.kinds import TROUBLE_KINDS
from gitsentry.brain.record import Record
from gitsentry.memory.topics import CAUSES, TAGS, Topic

READ_CHARS = 4000
_ENTITY = r"""(?x)
    `([^`\s]{3,60})`
  | \b( [A-Za-z][A-Za-z0-9]{0,30}(?:_[A-Za-z0-9]{1,30}){1,8}      # snake_case
      | [A-Za-z][a-z0-9]{1,30}(?:[A-Z][a-z0-9]{1,30}){1,8}        # CamelCase
      | (?!UTF|SHA|ISO|AES)[A-Z]{2,10}-\d{1,7}(?:-\d{1,7})?       # a ticket
    )\b"""
_PROHIBITION = r"(?i)\s*(?:do not|don['\u2019]?t|never|avoid|must not)\b"


def words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.casefold())


def tags_of(text: str) -> list[str]:
    return _matching(TAGS, text)


def cause_of(text: str) -> str:
    return next(iter(_matching(CAUSES, text)), "")


def entities_of(text: str) -> list[str]:
    """Identifiers, tickets and words in backticks, in order of appearance."""
    return list(dict.fromkeys(a or b for a, b in re.findall(_ENTITY, text[:READ_CHARS])))[:12]


def classified(record: Record) -> Record:
    """With tags, a root-cause hint for trouble, and a mark on prohibitions."""
    found = tags_of(" ".join((record.text, *record.files[:20])))
    data = dict(record.data)
    if record.kind in TROUBLE_KINDS and (cause := cause_of(record.text)):
        data.setdefault("cause", cause)
    if record.kind != "commit" and re.match(_PROHIBITION, record.text):
        data.setdefault("negative", True)
    return record._replace(tags=tuple(dict.fromkeys((*record.tags, *found[:4]))), data=data)


def forbids_silently(record: Record) -> bool:
    """Whether it is marked as something not to do, though its words do not say so."""
    return bool(record.data.get("negative")) and not re.match(_PROHIBITION, record.text)


def _matching(topics: Sequence[Topic], text: str) -> list[str]:
    line = f" {' '.join(words(text[:READ_CHARS]))} "
    return [topic.name for topic in topics if any(s in line for s in _needles(topic.signs))]


@cache
def _needles(signs: str) -> list[str]:
    return [f" {sign.replace('+', ' ')} ".replace("* ", "") for sign in signs.split()]
