"""Small JSON documents that hooks share: counters, cursors, what was already said."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from zlib import crc32

from gitsentry.base import disk


class State:
    """One document on this machine. It is never synced, and a damaged one reads as empty."""

    def __init__(self, path: str) -> None:
        self.path = path

    def read(self) -> dict[str, Any]:
        try:
            document = json.loads(disk.read_bytes(self.path) or b"{}")
        except ValueError:
            return {}
        return document if isinstance(document, dict) else {}

    def write(self, document: dict[str, Any], *, durable: bool = False) -> None:
        os.makedirs(os.path.dirname(self.path), 0o700, exist_ok=True)
        disk.write_atomic(self.path, json.dumps(document).encode(), durable=durable)

    @contextmanager
    def edit(self, *, durable: bool = False) -> Iterator[dict[str, Any]]:
        """Change the document under a lock; it is written only if it changed."""
        os.makedirs(os.path.dirname(self.path), 0o700, exist_ok=True)
        with disk.locked(self.path + ".lock"):
            document = self.read()
            before = json.dumps(document)
            yield document
            if json.dumps(document) != before:
                self.write(document, durable=durable)


class SealedState(State):
    """A cache that is relied on: it reads as empty unless it is just as it was written."""

    def read(self) -> dict[str, Any]:
        document = super().read()
        return document if document.pop("seal", None) == _seal(document) else {}

    def write(self, document: dict[str, Any], *, durable: bool = False) -> None:
        super().write(document | {"seal": _seal(document)}, durable=durable)


def _seal(document: dict[str, Any]) -> int:
    return crc32(json.dumps(document).encode())


def file_name(name: str) -> str:
    """A safe, distinct file name for a name that came from outside, such as a session id."""
    if re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,79}", name):
        return name
    from hashlib import sha256

    return "_" + sha256(name.encode("utf-8", "backslashreplace")).hexdigest()[:32]
