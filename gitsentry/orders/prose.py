"""Finding the orders in an instruction file's Markdown."""

import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from gitsentry.base import disk
from gitsentry.git.repo import Repo

MAX_FILE = 1 << 20
MAX_SENTENCE = 600

NEGATIVE = (
    r"(?:never|do not|don't|dont|must not|mustn't|should not|shouldn't|shall not|may not|"
    r"cannot|can't|avoid|no)"
)
_VERBS = """add ask branch build call check commit create delete document edit ensure follow format
    handle import include indent install keep leave limit log make mock name open place prefer
    prefix push put read rebase regenerate remove return run sign squash start stop store test try
    update use validate verify wrap write be"""
_ORDER = re.compile(
    rf"\b(?:always|never|must|should|shall|do not|don't|avoid|required?|forbidden|only use)\b"
    rf"|(?:^|[,:] )(?:please |also |only )?(?:no|{'|'.join(_VERBS.split())}) "
    r"|^(?:max(?:imum)?|min(?:imum)?) ",
    re.IGNORECASE,
)
_ITEM = re.compile(r"\s*(?:>\s*)*(?:[-*+•]|\d+[.)])\s+(?:\[[ xX]\]\s+)?")
_SENTENCE = re.compile(r"(?:`[^`]*`|\b(?:e\.g|i\.e|etc|vs)\.|[^.!?]|[.!?](?!\s|$))+[.!?]?")
_TYPOGRAPHY = str.maketrans("\u2018\u2019\u201c\u201d\u00a0", "''\"\" ")
_BANS = re.compile(rf"(?:.*\b)?(?:{NEGATIVE}|don'ts|forbidden)\W*", re.IGNORECASE)


class Sentence(NamedTuple):
    path: str
    line: int
    text: str
    heading: str = ""

    @property
    def is_order(self) -> bool:
        return _ORDER.search(self.text) is not None

    def as_json(self) -> dict[str, object]:
        return {"path": self.path, "line": self.line, "text": self.text}


def read(repo: Repo, path: str) -> str:
    return disk.read_text(os.path.join(repo.root, path), MAX_FILE)


def sentences(path: str, text: str) -> Iterator[Sentence]:
    for line, paragraph, heading in _paragraphs(text.translate(_TYPOGRAPHY)):
        plain = re.sub(r"(`[^`]*`)|\*\*", lambda found: found[1] or "", paragraph)
        for found in _SENTENCE.finditer(plain):
            above = plain.count("\n", 0, found.end() - len(found[0].lstrip()))
            if sentence := " ".join(found[0].split())[:MAX_SENTENCE]:
                yield Sentence(path, line + above, sentence, heading)


def _paragraphs(text: str) -> Iterator[tuple[int, str, str]]:
    """List items and paragraphs, without code blocks, comments and front matter."""
    hidden = r"\A---\n.*?\n---\n|<!--.*?(?:-->|\Z)|^[ \t]*(```|~~~).*?(?:^[ \t]*\1|\Z)"
    text = re.sub(hidden, lambda m: "\n" * m[0].count("\n"), text, flags=re.DOTALL | re.MULTILINE)
    heading, banned, start, held = "", False, 0, list[str]()
    for number, line in enumerate([*text.split("\n"), ""], 1):
        item, line = _ITEM.match(line), line.strip()[: 10 * MAX_SENTENCE]
        # Files such as .cursorrules give one order a line, with no full stop.
        fresh = not line or item or line[0] in "#|[@" or line[0].isupper() or len(held) > 20
        if held and fresh:
            yield start, "\n".join(held), heading
            held = []
        if line.startswith("#") or (not item and line.rstrip("*").endswith(":")):
            banned = len(line) < 60 and _BANS.fullmatch(line) is not None
        elif line and fresh and not item:
            banned = False
        if line.startswith("#"):
            heading = line.strip("# ")
        elif line and not (banned and not item and not held):
            if item:
                line = _ITEM.sub("", line, count=1)
                if banned and not re.match(rf"\W*{NEGATIVE}\b", line, re.IGNORECASE):
                    line = f"Never {line[:1].lower()}{line[1:]}"
            start = start if held else number
            held.append(line.lstrip("> "))
