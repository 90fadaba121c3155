"""Writing one small object into an object folder of ours, without the cost of starting git."""

import hashlib
import os
import zlib

from gitsentry.base import disk


def _framed(kind: str, content: bytes) -> bytes:
    return b"%s %d\0%s" % (kind.encode(), len(content), content)


def object_id(kind: str, content: bytes, algorithm: str = "sha1") -> str:
    return hashlib.new(algorithm, _framed(kind, content)).hexdigest()


def write_object(objects: str, kind: str, content: bytes, algorithm: str = "sha1") -> str:
    oid = object_id(kind, content, algorithm)
    path = os.path.join(objects, oid[:2], oid[2:])
    if not os.path.exists(path):
        os.makedirs(os.path.dirname(path), exist_ok=True)
        disk.write_atomic(path, zlib.compress(_framed(kind, content), 1))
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
