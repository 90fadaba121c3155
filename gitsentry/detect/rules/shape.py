"""The notation of credential formats. One shape gives a pattern, a trigger and examples.

`<class:length>` or `<class:least,most>` is a run of random characters, `(a|b)` is a choice,
and everything else stands for itself.
"""

import re
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from random import Random

CLASSES = {
    "d": "0-9",
    "hex": "0-9a-f",
    "HEX": "0-9A-F",
    "Hex": "0-9a-fA-F",
    "low": "a-z",
    "al": "A-Za-z",
    "lc": "a-z0-9",
    "uc": "A-Z0-9",
    "an": "A-Za-z0-9",
    "b32": "A-Z2-7",
    "w": "A-Za-z0-9_",
    "url": r"A-Za-z0-9_\-",
    "dot": r"A-Za-z0-9_.\-",
    "az": r"A-Za-z0-9_.~\-",
    "b64": "A-Za-z0-9+/",
    "any": r"A-Za-z0-9+/_=\-",
    "pct": "A-Za-z0-9%",
}
_UUID = "<hex:8>-<hex:4>-<hex:4>-<hex:4>-<hex:12>"
_TRIGGER_RUN = 10


class Part(NamedTuple):
    choices: tuple[str, ...] = ()  # empty for a run
    characters: str = ""
    least: int = 0
    most: int = 0

    def pattern(self, cut: int = 0) -> str:
        if self.choices:
            return f"(?:{'|'.join(map(re.escape, self.choices))})"
        count = min(self.least, cut) if cut else f"{self.least},{self.most}"
        return f"[{self.characters}]{{{count}}}"


def parts(shape: str) -> list[Part]:
    found = []
    for piece in re.findall(r"<[^>]+>|\([^)]+\)|[^<(]+", shape.replace("<uuid>", _UUID)):
        if piece[0] == "<":
            name, _, lengths = piece[1:-1].partition(":")
            least, _, most = lengths.partition(",")
            found.append(Part((), CLASSES[name], int(least), int(most or least)))
        else:
            found.append(Part(tuple(piece[1:-1].split("|")) if piece[0] == "(" else (piece,)))
    return found


def pattern(shape: str) -> str:
    """Each run is a group."""
    return "".join(p.pattern() if p.choices else f"({p.pattern()})" for p in parts(shape))


def trigger(shape: str) -> str:
    """The first telling fixed text and a little of what follows, which keeps the matcher small."""
    pieces = parts(shape)
    kept = ""
    for part in pieces[_anchor(pieces) :]:
        kept += part.pattern(_TRIGGER_RUN)
        if part.most > min(part.least, _TRIGGER_RUN):
            break
    return kept


def lead(shape: str) -> int:
    """How far before its trigger a token can start."""
    pieces = parts(shape)
    return sum(p.most or max(map(len, p.choices)) for p in pieces[: _anchor(pieces)])


def _anchor(pieces: list[Part]) -> int:
    return next(n for n, p in enumerate(pieces) if p.choices and len(p.choices[0]) > 1)


def example(shape: str, rng: "Random") -> str:
    """A made-up token. It has no valid checksum: see `checksums.sign`."""
    text = ""
    for part in parts(shape):
        if part.choices:
            text += rng.choice(part.choices)
        else:
            alphabet = re.findall(f"[{part.characters}]", bytes(range(128)).decode())
            length = rng.randint(part.least, min(part.most, part.least + 40))
            text += "".join(rng.choices(alphabet, k=length))
    return text
