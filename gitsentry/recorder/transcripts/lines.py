"""A file of JSON lines that its client may still be writing."""

import json
import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

from gitsentry.recorder.transcripts.entries import Json, Place

MAX_LINE = 64 << 20
_WORTH_AN_IMPORT = 1 << 20  # msgspec decodes twice as fast, once it has loaded
_OPENING = 200  # lines


def files(folder: str, *pattern: str) -> list[str]:
    from glob import escape, glob

    return sorted(glob(os.path.join(escape(folder), *pattern), recursive=True))


def size(path: str) -> int:
    return os.path.getsize(path) if os.path.isfile(path) else 0


def read(path: str, place: Place, until: int | None = None, shape: Any = Any) -> Iterator[Json]:
    """The lines that start before `until`, from the place on. A damaged one is empty.

    `shape` is a TypedDict of the fields that matter; the others may be left out.
    """
    offset, end = place.get("offset", 0), size(path)
    end = end if until is None else min(end, until)
    if offset >= end:
        return
    decode: Callable[[bytes], Any] = json.loads
    if end - offset > _WORTH_AN_IMPORT:
        from msgspec.json import Decoder

        decode = Decoder(shape).decode
    with open(path, "rb", buffering=1 << 18) as file:
        file.seek(offset)
        while offset < end and (line := file.readline(MAX_LINE)):
            entry = _parse(line, decode)
            if not entry and not line.endswith(b"\n") and len(line) < MAX_LINE:
                return  # the client is still writing it
            place["offset"] = offset = offset + len(line)
            if entry or not line.isspace():
                yield entry


def opening(path: str) -> Iterator[Json]:
    """The first lines, which say whose session it is. A file that cannot be read has none."""
    with suppress(OSError), open(path, "rb") as file:
        for line in islice(iter(lambda: file.readline(MAX_LINE), b""), _OPENING):
            yield _parse(line, json.loads)


def _parse(line: bytes, decode: Callable[[bytes], Any]) -> Json:
    try:
        entry = decode(line)
    except (ValueError, RecursionError):
        # Only Python's own decoder takes a BOM, or the half of an emoji that a cut has left.
        return {} if decode is json.loads else _parse(line, json.loads)
    return entry if isinstance(entry, dict) else {}
