"""A git bundle that holds stretches of chains.

It is made and read in memory, so that no plaintext reaches a temporary file and no process is
started. Only bundles with a valid signature are read, and those hold no deltas.
"""

import json
import struct
import zlib
from collections.abc import Iterator, Sequence
from hashlib import sha1
from typing import Any, NamedTuple

from gitsentry.base.errors import SentryError
from gitsentry.brain.entry import Damaged, Entry, Link, canonical

FORMAT = 2
FULL = 2 << 20  # bytes of records at which a bundle is closed
LIMIT = 32 << 20
_TYPES = {b"commit": 1, b"tree": 2, b"blob": 3}
_WHO = b"gitsentry <gitsentry@localhost> 0 +0000"


class Span(NamedTuple):
    """The entries of one chain after position `after`, up to and including `last`."""

    replica: str
    after: int
    after_hash: str
    last: int
    last_hash: str


class Run(NamedTuple):
    span: Span
    lines: list[bytes]

    def entries(self, after: int = 0) -> Iterator[Entry]:
        return map(Entry.parse, self.lines[max(0, after - self.span.after) :])


class Draft:
    """Collects entries into runs, checking that each has the hash it claims."""

    def __init__(self) -> None:
        self.runs: list[Run] = []
        self.size = 0
        self.bodies: list[str] = []  # ids of the records that an erasure would change
        self.blanks = 0

    def add(self, previous: str, entry: Entry) -> None:
        if not entry.follows(Link(entry.seq - 1, previous)):
            raise Damaged(
                f"record {entry.id} does not match its hash", "Run `git sentry doctor --fix`."
            )
        span = Span(entry.replica, entry.seq - 1, previous, entry.seq, entry.hash)
        lines: list[bytes] = []
        if self.runs and self.runs[-1].span.last_hash == previous:
            start, lines = self.runs.pop()
            span = start._replace(last=entry.seq, last_hash=entry.hash)
        lines.append(entry.line())
        self.runs.append(Run(span, lines))
        self.size += len(lines[-1])
        if entry.blank:
            self.blanks += 1
        elif not entry.erases():
            self.bodies.append(entry.id)


def linked(run: Run) -> Iterator[tuple[str, Entry]]:
    """Each entry, with the hash of the one before it."""
    previous = run.span.after_hash
    for entry in run.entries():
        yield previous, entry
        previous = entry.hash


def write(manifest: dict[str, Any], runs: Sequence[Run]) -> bytes:
    described = manifest | {"v": FORMAT, "spans": [run.span for run in runs]}
    files = {b"manifest.json": canonical(described)}
    for span, lines in runs:
        files[f"{span.replica}-{span.after + 1:09d}.jsonl".encode()] = b"".join(lines)
    tree = b"".join(b"100644 %s\0%s" % (n, _id(b"blob", files[n])) for n in sorted(files))
    tree_id = _id(b"tree", tree).hex().encode()
    commit = b"tree %s\nauthor %s\ncommitter %s\n\nSync\n" % (tree_id, _WHO, _WHO)
    objects = [*((b"blob", data) for data in files.values()), (b"tree", tree), (b"commit", commit)]
    pack = b"PACK" + struct.pack(">II", 2, len(objects)) + b"".join(_packed(*o) for o in objects)
    tip = _id(b"commit", commit).hex().encode()
    header = b"# v2 git bundle\n%s HEAD\n%s refs/heads/brain\n\n" % (tip, tip)
    return header + pack + sha1(pack, usedforsecurity=False).digest()


def read(data: bytes) -> tuple[dict[str, Any], list[Run]]:
    """Raises ValueError for anything that `write` did not make."""
    try:
        blobs = _unpacked(memoryview(data)[data.index(b"\n\nPACK") + 14 :])
        manifest = json.loads(next(blobs))
        if manifest["v"] > FORMAT:
            raise SentryError("the remote was written by a newer gitsentry", "Upgrade gitsentry.")
        spans = [Span(*span) for span in manifest["spans"]]
        return manifest, [Run(span, next(blobs).splitlines()) for span in spans]
    except (LookupError, TypeError, zlib.error, RecursionError):
        raise ValueError("not a bundle of records") from None


def _id(kind: bytes, data: bytes) -> bytes:
    return sha1(b"%s %d\0%s" % (kind, len(data), data), usedforsecurity=False).digest()


def _packed(kind: bytes, data: bytes) -> bytes:
    header, rest = bytearray([_TYPES[kind] << 4 | len(data) & 15]), len(data) >> 4
    while rest:
        header[-1] |= 0x80
        header.append(rest & 0x7F)
        rest >>= 7
    return bytes(header) + zlib.compress(data)


def _unpacked(pack: memoryview) -> Iterator[bytes]:
    at, room = 0, LIMIT
    while True:
        while pack[at] & 0x80:
            at += 1
        at += 1
        stream, parts = zlib.decompressobj(), []
        while not stream.eof:
            if not (chunk := pack[at : at + 16384]) or room < 0:
                raise ValueError("cut short, or larger than the limit")
            parts.append(stream.decompress(chunk))
            room -= len(parts[-1])
            at += len(chunk) - len(stream.unused_data)
        yield b"".join(parts)
