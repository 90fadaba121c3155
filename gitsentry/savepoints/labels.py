"""Erasing what save points are labelled with. Their files and ids stay."""

import json
import os
from collections.abc import Callable
from glob import escape, glob

from gitsentry.base.state import State
from gitsentry.git.loose import write_object
from gitsentry.project import Project
from gitsentry.savepoints import points
from gitsentry.savepoints.points import SavePoint


def erase_labels(project: Project, doomed: Callable[[SavePoint], bool]) -> bool:
    """Returns whether any was erased. The objects that held them stay until the store is pruned."""
    if project.is_global or not project.store.exists:
        return False
    with project.store.lock():
        found = points.list_points(project, everywhere=True)
        commits = list(project.store.git.objects(point.commit for point in found))
        changed = {
            point.id: bare
            for point, commit in zip(found, commits, strict=True)
            if (bare := _unlabelled(project, point, commit, doomed)) != point
        }
        for path in glob(os.path.join(escape(project.home), "worktrees", "*", "latest.json")):
            known = State(path).read()
            if newest := changed.get(known.get("point", {}).get("id")):
                State(path).write(known | {"point": newest._asdict()})
    return bool(changed)


def _unlabelled(
    project: Project, point: SavePoint, commit: bytes, doomed: Callable[[SavePoint], bool]
) -> SavePoint:
    """A point that was named later has its first label in its commit, and its name in a pin."""
    header, _, message = commit.partition(b"\n\n")
    fields = json.loads(message.splitlines()[-1])
    first = point._replace(message=fields["message"], named=fields.get("named", False))
    if point.message and doomed(point):
        points.pin(project, point := point._replace(message=""))
    if first.message and doomed(first):
        described = json.dumps(fields | {"message": "", "id": point.id})
        content = header + f"\n\n{point.reason}\n\n{described}\n".encode()
        oid = write_object(os.path.join(project.store.path, "objects"), "commit", content)
        project.store.write_ref(point.ref, oid)
        point = point._replace(commit=oid)
    return point
