"""A three-way merge of trees in the store. Nothing here changes the user's files."""

import os
from typing import NamedTuple

from gitsentry.git.loose import commit, write_object
from gitsentry.git.process import Git, nul_split
from gitsentry.savepoints import trees
from gitsentry.savepoints.workspace import Workspace

_CAUSES = {
    "contents": "both sides changed the same lines",
    "binary": "both sides changed this binary file",
    "modify/delete": "one side changed it and the other deleted it",
    "rename/delete": "one side renamed it and the other deleted it",
    "rename/rename": "the two sides gave it different names",
    "file/directory": "it is a file on one side and a folder on the other",
    "distinct modes": "it is a link on one side and a file on the other",
}


class Merged(NamedTuple):
    changes: trees.Changes  # what to do to `ours`; no path of `conflicts` is among them
    conflicts: dict[str, str]  # path -> why
    marked: trees.Files  # for the conflicts between lines of text: the file with conflict markers


def merge(
    space: Workspace, base: str, ours: str, theirs: str, labels: tuple[str, str] = ("here", "there")
) -> Merged:
    """Bring what changed from `base` to `theirs` into `ours`, following renames on both sides.

    `labels` name `ours` and `theirs` in conflict markers. Hold the workspace until the result is
    written: no ref keeps its objects.
    """
    git = space.project.store.git
    objects = os.path.join(space.project.store.path, "objects")
    # Before 2.40, merge-tree takes no base: it finds one in the history of two commits.
    root = write_object(objects, "commit", commit(base, "base"))
    sides = [
        write_object(objects, "commit", commit(tree, name, parent=root))
        for tree, name in ((ours, "ours"), (theirs, "theirs"))
    ]
    command = ("-c", "merge.directoryRenames=false", "merge-tree", "--write-tree", "-z")
    tree, *fields = nul_split(git.run(*command, "--name-only", *sides, ok=(0, 1)))
    kinds = _conflicts(fields, sides)
    changes = {path: new for path, (_, new) in trees.differences(git, ours, tree).items()}
    texts = {p: e for p, kind in kinds.items() if kind == "contents" and (e := changes.get(p))}
    # Git makes room for a folder by moving a file to PATH~SIDE, so both stay as they are.
    blocked = tuple(f"{path}/" for path, kind in kinds.items() if kind == "file/directory")
    return Merged(
        {
            path: entry
            for path, entry in changes.items()
            if _unmoved(path, sides) not in kinds and not path.startswith(blocked)
        },
        {path: _CAUSES.get(kind, "both sides changed it") for path, kind in sorted(kinds.items())},
        _labelled(git, objects, texts, dict(zip(sides, labels, strict=True))),
    )


def _conflicts(fields: list[str], sides: list[str]) -> dict[str, str]:
    """Path -> git's kind of conflict. After the paths come messages: count, paths, kind, text."""
    if not fields:
        return {}
    end = fields.index("")
    kinds = {_unmoved(path, sides): "" for path in fields[:end]}
    rest = iter(fields[end + 1 :])
    for count in rest:
        paths = [_unmoved(next(rest), sides) for _ in range(int(count))]
        kind, _ = next(rest), next(rest)
        # Git also tells of a file that was in a folder's way and is deleted anyway.
        if kind.startswith("CONFLICT") and not kinds.keys().isdisjoint(paths):
            name = kind.partition("(")[2].rstrip(")")
            kinds |= {path: name for path in paths if kinds.get(path, "") in ("", "contents")}
    return kinds


def _unmoved(path: str, sides: list[str]) -> str:
    name, _, side = path.rpartition("~")
    return name if side in sides else path


def _labelled(git: Git, objects: str, files: trees.Files, labels: dict[str, str]) -> trees.Files:
    """Git's markers name the two commits, which mean nothing to the reader."""
    marked = {}
    contents = list(git.objects(entry.split()[1] for entry in files.values())) if files else []
    for (path, entry), content in zip(files.items(), contents, strict=True):
        text = content
        for side, label in labels.items():
            text = text.replace(side.encode(), label.encode())
        if text != content:
            marked[path] = f"{entry.split()[0]} {write_object(objects, 'blob', text)}"
    return marked
