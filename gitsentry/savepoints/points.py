"""Save points as they are stored: commits under `refs/savepoints/`. See docs/format.md."""

import json
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from gitsentry.base import clock, disk
from gitsentry.base.errors import SentryError
from gitsentry.brain.refs import ID_LENGTH, PINS, REFS
from gitsentry.git.loose import Batch, commit, flat_tree, write_object
from gitsentry.git.process import GitError
from gitsentry.project import Project
from gitsentry.savepoints.identity import identity
from gitsentry.savepoints.identity import marker as marker

VERSION = 2


class SavePoint(NamedTuple):
    id: str
    time: str
    message: str
    reason: str
    head: str | None
    branch: str | None
    session: str = ""
    worktree: str = "main"
    named: bool = False
    risky: bool = False
    skipped: tuple[str, ...] = ()  # paths that it does not cover
    included: tuple[str, ...] = ()  # format 1: the ignored paths that it holds
    kept: tuple[str, ...] = ()  # commits besides HEAD that the store keeps for it
    order: int = 0  # rises with each save point of a worktree, whatever the clock does
    commit: str = ""
    tree: str = ""
    details: str = ""  # the commit that holds modes and staged state

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> "SavePoint":
        values = (fields.get(name, cls._field_defaults.get(name)) for name in cls._fields)
        return cls._make(tuple(value) if isinstance(value, list) else value for value in values)

    @property
    def ref(self) -> str:
        return f"{REFS}/{self.worktree}/{self.order:015d}-{self.id}"

    def is_called(self, name: str) -> bool:
        """A state that was named twice has both names in its message, as "a; b"."""
        return self.named and f"; {name}; " in f"; {self.message}; "

    def as_json(self) -> dict[str, Any]:
        return dict(zip(self._fields[:-4], self, strict=False))


def worktree_key(project: Project) -> str:
    return identity(project).key


def restore_fault(project: Project) -> str:
    """The name of the fault that stands for as long as a restore of this worktree is under way."""
    return f"restore ({worktree_key(project)})"


def latest(project: Project) -> SavePoint | None:
    if project.is_global:
        return None
    known = marker(project).read().get("point")
    if known and has_ref(project, (point := SavePoint.from_json(known)).ref):
        return point
    try:
        return next(iter(list_points(project, limit=1)), None)
    except GitError:
        if os.path.exists(project.store.check_due):  # the next save point mends the store first
            return None
        raise


def has_ref(project: Project, ref: str) -> bool:
    """Whether the store still has this ref, without starting git."""
    store = project.store.path
    return os.path.isfile(os.path.join(store, ref)) or f" {ref}\n".encode() in disk.read_bytes(
        os.path.join(store, "packed-refs")
    )


def list_points(
    project: Project, *, limit: int | None = None, everywhere: bool = False
) -> list[SavePoint]:
    """Newest first: this worktree's, or with `everywhere` all in the store."""
    if everywhere:
        return sorted(_read(project, [REFS]), key=lambda point: -point.order)[:limit]
    count = [f"--count={limit}"] if limit else []
    key, since = identity(project)
    found = _read(project, ["--sort=-refname", *count, f"{REFS}/{key}"])
    return [point for point in found if point.order >= since]


def find(project: Project, name: str) -> SavePoint:
    """By id, by the start of one, or by the name it was given."""
    prefix = name.strip().lower()[:ID_LENGTH]
    found = []
    if len(prefix) >= 4 and not prefix.strip("0123456789abcdef"):
        found = _read(project, [f"{REFS}/*/*-{prefix}*"])
    if len(found) > 1:
        raise SentryError(f"more than one save point starts with {name}", "Give more of its id.")
    found = found or [p for p in list_points(project) if p.is_called(name)]
    if not found:
        raise SentryError(
            f"there is no save point {name!r}", "`git sentry checkpoints` lists them."
        )
    return found[0]


def details_of(project: Project, point: SavePoint) -> dict[str, Any]:
    (details,) = all_details(project, [point])
    return details


def all_details(project: Project, points: Iterable[SavePoint]) -> Iterator[dict[str, Any]]:
    """The distinct details of these save points."""
    names = dict.fromkeys(f"{point.details}:details.json" for point in points)
    return map(json.loads, project.store.git.objects(names))


def write_details(project: Project, details: dict[str, Any]) -> str:
    oid = add_details(batch := Batch(project.store.objects), details)
    batch.write()
    return oid


def add_details(batch: Batch, details: dict[str, Any]) -> str:
    """The same details give the same commit, so save points share it."""
    blob = batch.add("blob", json.dumps(details, sort_keys=True).encode())
    tree = batch.add("tree", flat_tree({"details.json": blob}))
    return batch.add("commit", commit(tree, "Modes and staged state"))


def write_point(project: Project, draft: SavePoint, batch: Batch | None = None) -> SavePoint:
    """Store a save point whose tree and details are written or in `batch`. Hold the store's lock.

    A draft that has an id replaces that save point, and keeps the id.
    """
    fields = {"v": VERSION} | dict(zip(draft._fields[1:-3], draft[1:], strict=False))
    fields |= {"id": draft.id} if draft.id else {}
    message = f"{draft.message or draft.reason}\n\n{json.dumps(fields)}"
    content = commit(draft.tree, message, int(clock.epoch(draft.time)), draft.details)
    batch = batch or Batch(project.store.objects)
    oid = batch.add("commit", content)
    batch.write()
    point = draft._replace(id=draft.id or oid[:ID_LENGTH], commit=oid)
    project.store.write_ref(point.ref, oid)
    return point


def pin(project: Project, point: SavePoint) -> None:
    """Store that an existing save point has since been named, or found to precede a risk."""
    said = {"message": point.message, "named": point.named, "risky": point.risky}
    said["id"] = point.id  # so that a lost ref can be made again
    objects = os.path.join(project.store.path, "objects")
    blob = write_object(objects, "blob", json.dumps(said).encode())
    project.store.write_ref(f"{PINS}/{point.id}", blob)


def delete(project: Project, points: Sequence[SavePoint]) -> None:
    project.store.note_deleted(point.id for point in points)
    refs = [ref for point in points for ref in (point.ref, f"{PINS}/{point.id}")]
    for name in (*refs, "packed-refs"):
        project.store.clear_stale_lock(name)
    disk.remove(os.path.join(project.store.path, "packed-refs.new"))
    orders = "".join(f"delete {ref}\n" for ref in refs)
    project.store.git.run("update-ref", "--stdin", input=orders.encode())


def _read(project: Project, selection: list[str]) -> list[SavePoint]:
    """A failure, or finding none, may come from damage that can be mended."""
    if not project.store.exists:
        return []
    with suppress(GitError):
        if (found := _listed(project, selection)) or not project.store.settle():
            return found
    project.store.settle()
    return _listed(project, selection)


def _listed(project: Project, selection: list[str]) -> list[SavePoint]:
    git = project.store.git
    layout = "--format=%(refname) %(objectname) %(tree) %(parent) %(contents:body)"
    listing = git.start("for-each-ref", layout, *selection)
    said = git.text("for-each-ref", "--format=%(refname:lstrip=2) %(raw)", PINS).splitlines()
    pins = {id: json.loads(fields) for id, fields in (line.split(" ", 1) for line in said)}
    points = []
    for line in filter(None, listing.finish().decode().split("\n")):
        ref, commit, tree, details, stored = line.split(" ", 4)
        fields, id = json.loads(stored), ref[-ID_LENGTH:]
        if fields["v"] > VERSION:
            raise SentryError(f"save point {id} is from a newer gitsentry", "Upgrade gitsentry.")
        fields |= {"id": id, "commit": commit, "tree": tree, "details": details}
        points.append(SavePoint.from_json(fields | pins.get(id, {})))
    return points
