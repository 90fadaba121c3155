"""Taking files out of a save point. It keeps its id, and names them as not covered."""

import json
import os
from collections.abc import Collection

import pygit2
from pygit2.enums import FileMode

from gitsentry.git.library import open_bare
from gitsentry.git.loose import commit, write_object
from gitsentry.project import Project
from gitsentry.savepoints.points import SavePoint


def open_store(project: Project) -> pygit2.Repository:
    return open_bare(project.store.path)


def without(store: pygit2.Repository, tree: str, paths: Collection[str]) -> str:
    """The tree that lacks these files and folders. Hold the store's lock."""
    root = store[tree].peel(pygit2.Tree)
    below: dict[str, list[str]] = {}
    for path in paths:
        name, _, rest = path.rstrip("/").partition("/")
        below.setdefault(name, []).append(rest)
    rows = []
    for name, mode, oid in entries(root):
        if "" in below.get(name, ()):
            continue
        if name in below and mode == FileMode.TREE:
            oid = without(store, oid, below[name])
            if not len(store[oid].peel(pygit2.Tree)):
                continue
        rows.append(b"%o %s\0%s" % (mode, os.fsencode(name), bytes.fromhex(oid)))
    return write_object(os.path.join(store.path, "objects"), "tree", b"".join(rows))


def entries(tree: pygit2.Tree) -> list[tuple[str, int, str]]:
    """Name, mode and id, without reading the objects."""
    return [(os.fsdecode(each.raw_name or b""), each.filemode, str(each.id)) for each in tree]


def trim(
    project: Project, store: pygit2.Repository, point: SavePoint, paths: Collection[str]
) -> None:
    """Hold the store's lock. Its details and kept commits become those of `point`."""
    stored = store.references[point.ref].peel(pygit2.Commit)  # its label may have been erased since
    label, _, line = stored.message.rstrip("\n").rpartition("\n")
    fields = json.loads(line)
    fields |= {"id": point.id, "kept": point.kept, "skipped": sorted({*fields["skipped"], *paths})}
    tree = without(store, str(stored.tree_id), paths)
    content = commit(tree, f"{label}\n{json.dumps(fields)}", stored.commit_time, point.details)
    project.store.write_ref(point.ref, write_object(project.store.objects, "commit", content))
