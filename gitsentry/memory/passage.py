"""The part of a long record that a query is about."""

import re
from collections import Counter
from collections.abc import Collection

from gitsentry.base.text import one_line
from gitsentry.base.words import terms

ASKED = "Asked: "  # begins a record of an exchange; an empty line ends the request
_READ = 20_000


def passage(text: str, matched: Collection[str], width: int = 300) -> str:
    """One line. Of an exchange, the request and the best part of the answer."""
    if text.startswith(ASKED) and "\n\n" in text:
        asked, _, told = text.partition("\n\n")
        opening = one_line(asked, width // 3)
        return f"{opening} → {_best(told, matched, width - len(opening) - 3)}"
    return _best(text, matched, width)


def _best(text: str, matched: Collection[str], width: int) -> str:
    if len(text) <= width or not matched:
        return one_line(text, width)
    sentences = [s for s in re.split(r"(?<=[.!?])\s+|\n", text[:_READ]) if s.strip()]
    found = [set(terms(sentence[:width])).intersection(matched) for sentence in sentences]
    spread = Counter(term for own in found for term in own)

    def worth(start: int) -> float:
        """A word that is all over the record says little of where to look."""
        seen, room = set[str](), width
        for sentence, own in zip(sentences[start : start + 8], found[start:], strict=False):
            seen |= own
            if (room := room - len(sentence)) <= 0:
                break
        return sum(spread[term] ** -0.5 for term in seen) + 0.1 * len(found[start])

    start = max(range(len(sentences)), key=worth, default=0)
    return one_line(("… " if start else "") + " ".join(sentences[start : start + 8]), width)
