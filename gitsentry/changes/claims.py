"""Which session wrote the lines that one commit added to one file, as a record that syncs.

A claim holds checksums of the added lines and of their neighbours, never their text. Claims link
up by blob, so those of a branch tell who wrote what survives at its tip, with no commit at hand.
"""

import struct
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from hashlib import sha1
from typing import Any

from gitsentry.base.text import plural
from gitsentry.brain.record import Record
from gitsentry.changes.lines import EDGE, Hunk, Text, runs, unchanged
from gitsentry.changes.matches import Matches
from gitsentry.changes.matching import Source, around
from gitsentry.changes.model import Step
from gitsentry.project import Project

KIND = "lines"
MAX_LINES = 200_000  # of a file
MAX_ADDED = 30_000  # by one commit to one file, so that the record stays below its limit
_VERSION = 1
_MAX_CHAIN = 100
Pair = tuple[int, int]


def identity(email: str, time: int, subject: str) -> str:
    """What amend, rebase and cherry-pick keep of a commit."""
    return sha1(f"{email} {time} {subject}".encode("utf-8", "replace")).hexdigest()[:12]


class Claim:
    """A record may come from a teammate, so the constructor refuses what does not fit together."""

    def __init__(self, record: Record) -> None:
        data = record.data
        self.id, self.commit, self.path = record.id, record.commit, record.key
        self.blob, self.base, self.was, self.identity = (
            str(data.get(name, "")) for name in ("blob", "base", "was", "identity")
        )
        self.time, self.length = int(data["time"]), int(data["length"])
        self.hunks = [Hunk(range(a, a + b), range(c, c + d)) for a, b, c, d in data["hunks"]]
        self.steps = [Step(*map(str, step[: len(Step._fields)])) for step in data["steps"]]
        self.is_merge = bool(data.get("merge"))  # then most added lines are another parent's
        self._keys = bytes.fromhex(data["keys"])
        self._spans = [(range(a, a + b), self.steps[n].change) for a, b, n in data["origins"]]
        spans = [*(hunk.new for hunk in self.hunks), *(span for span, _ in self._spans)]
        fits = all(0 < span.start <= span.stop <= self.length + 1 for span in spans)
        small = self.length <= MAX_LINES and sum(map(len, spans)) <= 2 * self.length
        if data["v"] != _VERSION or not (fits and small and self.commit.isalnum()):
            raise ValueError("not a claim of this version")

    @cached_property
    def origins(self) -> dict[int, str]:
        """Of the lines that an agent wrote."""
        return {number: change for span, change in self._spans for number in span}

    @cached_property
    def added(self) -> set[int]:
        return {number for hunk in self.hunks for number in hunk.new}

    @cached_property
    def keys(self) -> dict[int, int]:
        numbers = _known(self.hunks, self.length)
        keys = struct.unpack_from(f">{len(self._keys) // 4}I", self._keys)
        return {0: EDGE, **dict(zip(numbers, keys, strict=False)), self.length + 1: EDGE}

    @cached_property
    def pairs(self) -> set[Pair]:
        """The neighbours that the commit brought together."""
        keys = self.keys
        joins = (n for hunk in self.hunks for n in range(hunk.new.start - 1, hunk.new.stop))
        return {(keys[n], keys[n + 1]) for n in joins if n in keys and n + 1 in keys}

    def source(self, base: Source | None) -> Source:
        """The file as this commit left it, given what is known of it before."""
        keys: list[int | None] = [None] * (self.length + 2)
        origins: list[str | None] = [None] * (self.length + 2)
        for old, new in unchanged(self.hunks, len(base.keys) - 2) if base else ():
            if base and len(old) == len(new) and 0 < old.start <= old.stop < len(base.keys):
                keys[new.start : new.stop] = base.keys[old.start : old.stop]
                origins[new.start : new.stop] = base.origins[old.start : old.stop]
        for number, key in self.keys.items():
            keys[number] = key
        for number in () if self.is_merge else self.added:
            origins[number] = ""
        for number, change in self.origins.items():
            origins[number] = change
        return Source(keys[: self.length + 2], origins[: self.length + 2])


def record_of(
    commit: str,
    path: str,
    facts: Mapping[str, Any],
    text: Text,
    hunks: Sequence[Hunk],
    origins: Mapping[int, Step],
) -> Record:
    """`facts` are `blob`, `base`, `was`, `identity`, `time` and `merge`."""
    steps = {step.change: step for step in origins.values()}
    index = {change: number for number, change in enumerate(steps)}
    spans = runs([origins[n].change if n in origins else "" for n in range(len(text) + 1)])
    keys = [text.keys[number] for number in _known(hunks, len(text))]
    data = {
        "v": _VERSION,
        **{name: value for name, value in facts.items() if value or name == "time"},
        "length": len(text),
        "hunks": [[old.start, len(old), new.start, len(new)] for old, new in hunks],
        "keys": struct.pack(f">{len(keys)}I", *keys).hex(),
        "origins": [[start, count, index[change]] for start, count, change in spans],
        "steps": [list(step) for step in steps.values()],
    }
    count = sum(number in origins for hunk in hunks for number in hunk.new)
    summary = f"Agents wrote {plural(count, 'line')} of what {commit[:12]} added to {path}"
    return Record(KIND, summary, commit=commit, key=path, data=data)


class Claims:
    """The claims in the brain, read a file at a time."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._by_path: dict[str, list[Claim]] = {}
        self._sources: dict[Claim, Source] = {}
        self.matches = Matches(project)
        self.steps: dict[str, Step] = {}  # by change, of all that were read

    def on(self, path: str) -> list[Claim]:
        """Oldest first."""
        if path not in self._by_path:
            self._by_path[path] = []
            exists = self._project.store.exists
            for record in reversed(self._project.catalog.find(kinds=[KIND], key=path) * exists):
                self.add(record)
        return self._by_path[path]

    def add(self, record: Record) -> None:
        with suppress(KeyError, IndexError, TypeError, ValueError, OverflowError):
            claim = Claim(record)
            self.on(claim.path).append(claim)
            self.steps |= {step.change: step for step in claim.steps}

    def under(self, names: Iterable[str]) -> list[Claim]:
        """Those on a file with these names, and with the names that it had before them."""
        queue = list(dict.fromkeys(filter(None, names)))
        for name in queue:
            queue += {c.was for c in self.on(name) if c.was and c.was not in queue}
        return [claim for name in reversed(queue) for claim in self.on(name)]

    def source(self, claim: Claim) -> Source:
        chain = [claim]
        while chain[-1] not in self._sources and len(chain) < _MAX_CHAIN:
            if not (base := self._base(chain[-1])) or base in chain:
                break
            chain.append(base)
        known = None
        for link in reversed(chain):
            known = self._sources[link] = self._sources.get(link) or link.source(known)
        return self._sources[claim]

    def _base(self, claim: Claim) -> Claim | None:
        return next(filter(lambda c: c.blob == claim.base, self._before(claim)), None)

    def _before(self, claim: Claim) -> Iterator[Claim]:
        own = self.on(claim.path)
        return reversed(self.on(claim.was) if claim.was else own[: own.index(claim)])


def _known(hunks: Sequence[Hunk], length: int) -> list[int]:
    touched = (n for hunk in hunks for n in hunk.new or (hunk.new.start - 1, hunk.new.start))
    return [number for number in around(touched, length) if 0 < number <= length]
