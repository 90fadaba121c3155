"""A record as it is stored: one JSON line, one link of its replica's hash chain."""

import json
import os
import re
from collections.abc import Iterable
from hashlib import sha256
from typing import Any, NamedTuple

from gitsentry.base.errors import SentryError
from gitsentry.brain.record import Record

VERSION = 1  # of the chain's hash, and of every line but a withheld one
FORMAT = 2
MAX_LINE = 1 << 20
_REPLICA = re.compile("[0-9a-f]{16}")
_encode = json.JSONEncoder(
    ensure_ascii=False, separators=(",", ":"), sort_keys=True, allow_nan=False
).encode


class Damaged(SentryError):
    """Stored or received records do not form the chain they claim to."""


class Link(NamedTuple):
    """The end of a chain."""

    seq: int = 0
    hash: str = ""


def canonical(value: object) -> bytes:
    return _encode(value).encode("utf-8", "backslashreplace")


class Entry(NamedTuple):
    id: str
    replica: str
    seq: int
    clock: int
    hash: str
    salt: str  # without a body: the digest of the salt and body that it had
    body: dict[str, Any] | None
    withheld: dict[str, Any] | None = None  # in place of a private body; see `withholding`

    @classmethod
    def after(cls, link: Link, replica: str, clock: int, id: str, body: dict[str, Any]) -> "Entry":
        entry = cls(id, replica, link.seq + 1, clock, "", os.urandom(16).hex(), body)
        return entry._replace(hash=entry.hash_after(link.hash))

    @classmethod
    def parse(cls, line: bytes) -> "Entry":
        """Raises ValueError for anything but a well-formed line."""
        try:
            fields = json.loads(line)
            if fields["v"] > FORMAT:
                raise SentryError("a record was written by a newer gitsentry", "Upgrade gitsentry.")
            body = fields.get("body")
            salt = fields["digest" if body is None else "salt"]
            withheld = fields.get("withheld") if body is None else None
            entry = cls._make([*(fields[name] for name in cls._fields[:5]), salt, body, withheld])
        except (KeyError, TypeError, RecursionError):
            raise ValueError("not a record") from None
        if tuple(map(type, entry[:6])) != (str, str, int, int, str, str) or not (
            _REPLICA.fullmatch(entry.replica)
            and 0 < entry.seq <= entry.clock < 1 << 53
            and (body is None or cls.is_body(body))
            and (withheld is None or entry._withheld_is_whole())
        ):
            raise ValueError("not a record")
        return entry

    @staticmethod
    def is_body(body: object) -> bool:
        if not isinstance(body, dict):
            return False
        for name, value in body.items():
            if name in ("files", "tags"):
                if not (isinstance(value, list) and all(isinstance(item, str) for item in value)):
                    return False
            elif name in Record._fields and not isinstance(value, dict if name == "data" else str):
                return False
        return True

    def line(self) -> bytes:
        head = f'"replica":"{self.replica}","seq":{self.seq},"clock":{self.clock}'.encode()
        if self.body is None:
            tail = b'"digest":%s' % canonical(self.salt)
            tail += b',"withheld":%s' % canonical(self.withheld) if self.withheld else b""
        else:
            tail = b'"salt":%s,"body":%s' % (canonical(self.salt), canonical(self.body))
        version = FORMAT if self.withheld else VERSION
        parts = (version, canonical(self.id), head, canonical(self.hash), tail)
        return b'{"v":%d,"id":%s,%s,"hash":%s,%s}\n' % parts

    @property
    def link(self) -> Link:
        return Link(self.seq, self.hash)

    @property
    def blank(self) -> bool:
        """Nothing is left of its body, which only an erasure explains."""
        return self.body is None and self.withheld is None

    @property
    def shown(self) -> dict[str, Any] | None:
        """As much of the body as can be read here."""
        return self.withheld.get("part") if self.withheld else self.body

    @property
    def digest(self) -> str:
        if self.body is None:
            return self.salt
        return sha256(canonical([self.salt, self.body])).hexdigest()

    def hash_after(self, previous: str) -> str:
        covered = [VERSION, previous, self.id, self.replica, self.seq, self.clock, self.digest]
        return sha256(canonical(covered)).hexdigest()

    def follows(self, link: Link) -> bool:
        return self.seq == link.seq + 1 and self.hash == self.hash_after(link.hash)

    def without_body(self) -> "Entry":
        return self._replace(salt=self.digest, body=None, withheld=None)

    def withholding(self, part: dict[str, Any] | None, **sealed: object) -> "Entry":
        """With `part`, which the team may read, in place of the body, and any `sealed` copy.

        The chain's hash covers neither, so they have a sum of their own.
        """
        fields = sealed | ({"part": part} if part else {})
        return self.without_body()._replace(withheld=fields | {"sum": self._sum(fields)})

    def _sum(self, fields: dict[str, Any]) -> str:
        return sha256(canonical([self.digest, fields])).hexdigest()[:16]

    def _withheld_is_whole(self) -> bool:
        fields = dict(self.withheld) if isinstance(self.withheld, dict) else {}
        return fields.pop("sum", "") == self._sum(fields) and self.is_body(fields.get("part", {}))

    def erases(self) -> list[str]:
        """The ids that this entry orders erased."""
        if self.body is None or self.body.get("kind") != "erasure":
            return []
        ids = self.body.get("data", {}).get("ids")
        return [id for id in ids if isinstance(id, str)] if isinstance(ids, list) else []

    def record(self) -> Record:
        return Record.from_body(self.shown, self.id, self.replica, self.seq, self.clock)


def readable(lines: Iterable[bytes]) -> Iterable[Entry]:
    """Skips what cannot be parsed: `verify` reports it, and the rest stays usable."""
    for line in lines:
        try:
            yield Entry.parse(line)
        except ValueError:
            continue
