"""One record with its history, and the records that its edges lead to."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from gitsentry.base.errors import SentryError
from gitsentry.brain.kinds import KNOWLEDGE_KINDS
from gitsentry.brain.record import Record
from gitsentry.memory.classify import classified, entities_of
from gitsentry.memory.facts import Standing, brains, standings
from gitsentry.memory.incidents import about_files
from gitsentry.memory.links import links
from gitsentry.memory.recall import recall
from gitsentry.memory.renames import track
from gitsentry.memory.staleness import FileState, file_states, stale_reason
from gitsentry.memory.terms import listed, starts
from gitsentry.project import Project

EDGES = ("supersedes", "relates", "file", "entity")
FAN_OUT = 8  # for each file or entity
MAX_STEPS = 200


class Step(NamedTuple):
    source: str
    edge: str  # one of EDGES, or "superseded by"
    via: str  # the file or entity
    depth: int
    standing: Standing
    record: Record


class Version(NamedTuple):
    standing: Standing
    record: Record


class Shown(NamedTuple):
    record: Record
    standing: Standing
    stale: str
    cause: str
    files: list[FileState]
    history: list[Version]  # oldest first, this record among them
    edges: list[Step]

    def as_json(self) -> dict[str, Any]:
        fields = self._asdict()
        return self.record.as_json() | {
            "file_states" if name == "files" else name: fields[name] for name in self._fields[1:]
        }


def show(project: Project, id: str, *, depth: int = 1, edges: Sequence[str] = EDGES) -> Shown:
    """A search also finds what the user-wide brain holds, so this does too."""
    project = next((brain for brain in brains(project) if brain.catalog.get(id)), project)
    record = project.catalog.resolve(id)
    track(project, force=True)
    files = file_states(project, record)
    chain = [step.record for step in walk(project, record.id, depth=MAX_STEPS, edges=EDGES[:1])]
    versions = sorted([record, *chain], key=lambda version: (starts(version), version.clock))
    found = standings(project, versions)
    return Shown(
        record,
        found[record.id],
        stale_reason(files),
        str(classified(record).data.get("cause", "")),
        files,
        [Version(found[version.id], version) for version in versions],
        walk(project, record.id, depth=depth, edges=edges),
    )


def walk(project: Project, id: str, *, depth: int = 1, edges: Sequence[str] = EDGES) -> list[Step]:
    """Breadth first; each record once, by the first of `EDGES` that reaches it."""
    if unknown := set(edges) - set(EDGES):
        raise SentryError(f"{min(unknown)!r} is not an edge", f"Use {', '.join(EDGES)}.")
    start = project.catalog.resolve(id)
    reached, waiting, steps = {start.id}, [(start, 1)], list[Step]()
    for record, level in waiting:
        if level > depth:
            break
        for edge, via, other in _neighbours(project, record, edges):
            if other.id not in reached and len(steps) < MAX_STEPS:
                reached.add(other.id)
                standing = standings(project, [other])[other.id]
                if standing != "forgotten" or edge.startswith("supersede"):
                    steps.append(Step(record.id, edge, via, level, standing, other))
                    if other.kind != "retirement":
                        waiting.append((other, level + 1))
        if len(steps) == MAX_STEPS:
            break
    return steps


def _neighbours(
    project: Project, record: Record, edges: Sequence[str]
) -> Iterator[tuple[str, str, Record]]:
    for edge, field, inverse in (
        ("supersedes", "supersedes", "superseded by"),
        ("relates", "related", "relates"),
    ):
        if edge in edges:
            sources = [link.source for link in links(project).into(edge, [record.id], MAX_STEPS)]
            for name, ids in ((edge, listed(record.data, field)), (inverse, sources)):
                yield from ((name, "", other) for other in project.catalog.get_many(ids).values())
    if record.kind not in KNOWLEDGE_KINDS:
        return
    for file in file_states(project, record) if "file" in edges else ():
        others = about_files(project, [file.now], "trouble", "file")
        others.sort(key=lambda other: other.time, reverse=True)
        yield from (("file", file.now, other) for other in others[:FAN_OUT])
    for name in entities_of(record.text) if "entity" in edges else ():
        hits = recall(project, name, limit=FAN_OUT * 3, wait=False)
        named = [hit.record for hit in hits if name in hit.text and project.catalog.get(hit.id)]
        yield from (("entity", name, other) for other in named[:FAN_OUT])
