"""A tree with a few of its files changed, made without starting git. For SHA-1 object folders."""

import os
import re
from collections import defaultdict
from collections.abc import Mapping

import pygit2

from gitsentry.git.loose import Batch

Entry = tuple[bytes, bytes]  # the mode, and the object's id as 20 bytes
FOLDER = b"40000"
_ROW = re.compile(rb"(\d+) ([^\0]+)\0(.{20})", re.S)


class Tree:
    """Reads only the folders on the way to the paths that it is asked about."""

    def __init__(self, objects: str, oid: str) -> None:
        self._objects = pygit2.Odb(objects)
        self._folders = {"": self._read(bytes.fromhex(oid))}

    def file(self, path: str) -> Entry | None:
        folder, _, name = path.rpartition("/")
        return self._folder(folder).get(os.fsencode(name))

    def changed(self, changes: Mapping[str, Entry | None], batch: Batch) -> str:
        """The id of the tree with these files set or removed. New trees go into `batch`."""
        levels: dict[int, dict[str, Entry | None]] = defaultdict(dict)
        for path, entry in changes.items():
            levels[path.count("/")][path] = entry
        for depth in range(max(levels, default=0), 0, -1):
            for folder, rows in self._edited(levels[depth]).items():
                levels[depth - 1][folder] = (FOLDER, _write(rows, batch)) if rows else None
        self._edited(levels[0])
        return _write(self._folders[""], batch).hex()

    def _edited(self, changes: Mapping[str, Entry | None]) -> dict[str, dict[bytes, Entry]]:
        edited = {}
        for path, entry in changes.items():
            folder, _, name = path.rpartition("/")
            rows = edited[folder] = self._folder(folder)
            if entry:
                rows[os.fsencode(name)] = entry
            else:
                rows.pop(os.fsencode(name), None)
        return edited

    def _folder(self, path: str) -> dict[bytes, Entry]:
        if path not in self._folders:
            entry = self.file(path)
            self._folders[path] = self._read(entry[1]) if entry and entry[0] == FOLDER else {}
        return self._folders[path]

    def _read(self, oid: bytes) -> dict[bytes, Entry]:
        content = self._objects.read(oid.hex())[1]
        return {name: (mode, oid) for mode, name, oid in _ROW.findall(content)}


def _write(rows: dict[bytes, Entry], batch: Batch) -> bytes:
    """Git sorts a folder as if its name ended in a slash."""
    names = sorted(rows, key=lambda name: name + b"/" if rows[name][0] == FOLDER else name)
    content = b"".join(b"%s %s\0%s" % (rows[name][0], name, rows[name][1]) for name in names)
    return bytes.fromhex(batch.add("tree", content))
