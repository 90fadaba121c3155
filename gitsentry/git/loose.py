"""Writing small objects into an object folder of ours, without the cost of starting git."""

import hashlib
import os
import zlib
from itertools import filterfalse

from gitsentry.base.together import write_all


def _framed(kind: str, content: bytes) -> bytes:
    return b"%s %d\0%s" % (kind.encode(), len(content), content)


def object_id(kind: str, content: bytes, algorithm: str = "sha1") -> str:
    return hashlib.new(algorithm, _framed(kind, content)).hexdigest()


class Batch:
    """Objects whose ids are known at once, and which reach the disk together."""

    def __init__(self, objects: str, algorithm: str = "sha1") -> None:
        self.objects = objects
        self._algorithm = algorithm
        self._files: dict[str, bytes] = {}

    @property
    def size(self) -> int:
        return sum(map(len, self._files.values()))

    def add(self, kind: str, content: bytes) -> str:
        oid = object_id(kind, content, self._algorithm)
        if not os.path.exists(path := os.path.join(self.objects, oid[:2], oid[2:])):
            self._files[path] = zlib.compress(_framed(kind, content), 1)
        return oid

    def clear(self) -> None:
        self._files = {}

    def write(self) -> None:
        for folder in filterfalse(os.path.isdir, map(os.path.dirname, self._files)):
            os.makedirs(folder, exist_ok=True)
        write_all(self._files)
        self.clear()


def write_object(objects: str, kind: str, content: bytes, algorithm: str = "sha1") -> str:
    oid = (batch := Batch(objects, algorithm)).add(kind, content)
    batch.write()
    return oid


def flat_tree(blobs: dict[str, str]) -> bytes:
    """The content of a tree of plain files, from name -> id."""
    rows = sorted(blobs.items())
    return b"".join(b"100644 %s\0%s" % (name.encode(), bytes.fromhex(oid)) for name, oid in rows)


def commit(tree: str, message: str, seconds: int = 0, parent: str = "") -> bytes:
    who = f"gitsentry <gitsentry@localhost> {seconds} +0000"
    parents = f"parent {parent}\n" if parent else ""
    text = f"tree {tree}\n{parents}author {who}\ncommitter {who}\n\n{message}\n"
    return text.encode("utf-8", "backslashreplace")
