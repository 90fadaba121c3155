"""Which records hold at a given time, and which of them must be applied."""

import os
from collections.abc import Collection, Iterable
from typing import Literal

from gitsentry.base import clock
from gitsentry.brain.record import SEVERITIES, Record
from gitsentry.memory.links import links
from gitsentry.memory.renames import former_names
from gitsentry.memory.settings import PHASE
from gitsentry.memory.terms import conditions, ends, starts
from gitsentry.project import Project

Standing = Literal["current", "superseded", "expired", "not yet valid", "forgotten", "erased"]


def standings(project: Project, records: Iterable[Record], at: str = "") -> dict[str, Standing]:
    """By id. What was forgotten is hidden at every time."""
    at, by_id = at or clock.iso(), {record.id: record for record in records}
    graph = links(project)
    replacements = [edge for edge in graph.into("supersedes", by_id) if edge.time <= at]
    replaced = {edge.target for edge in replacements}
    forgotten = {edge.target for edge in graph.into("retracts", by_id)}

    def standing(record: Record) -> Standing:
        if record.erased:
            return "erased"
        if record.id in forgotten:
            return "forgotten"
        if record.id in replaced:
            return "superseded"
        if ends(record) and ends(record) <= at:
            return "expired"
        return "not yet valid" if starts(record) > at else "current"

    return {id: standing(record) for id, record in by_id.items()}


def current(project: Project, records: Iterable[Record], at: str = "") -> list[Record]:
    given = list(records)
    found = standings(project, given, at)
    return [record for record in given if found[record.id] == "current"]


def brains(project: Project) -> list[Project]:
    """Those that exist of the project's own brain and the user-wide one."""
    both = [project] if project.is_global else [project, Project.user_wide(lenient=True)]
    return [brain for brain in both if os.path.isdir(brain.store.path)]


def binding(brain: Project) -> list[Record]:
    """Every must-apply record of one brain, in force or not."""
    ids = [edge.source for edge in links(brain).into("binds", [""])]
    return list(brain.catalog.get_many(ids).values())


def must_apply(
    project: Project,
    paths: Collection[str] = (),
    *,
    tags: Collection[str] = (),
    phases: Collection[str] = (),
) -> list[Record]:
    """The project's and the user's binding facts whose conditions are met, gravest first.

    Those of the user-wide brain come with `data["scope"] == "global"`.
    """
    found = [
        scoped(brain, record)
        for brain in brains(project)
        for record in current(brain, binding(brain))
    ]
    if any(conditions(record).phases for record in found):
        phases = [*phases, project.settings.get(PHASE)]
    if any(conditions(record).paths for record in found):
        paths = [*paths, *(old for path in paths for old in former_names(project, path))]
    tags, phases = {tag.casefold() for tag in tags}, {phase.casefold() for phase in phases}
    return gravest_first(r for r in found if conditions(r).met(paths, tags, phases))


def scoped(brain: Project, record: Record) -> Record:
    return record._replace(data={**record.data, "scope": "global"}) if brain.is_global else record


def gravest_first(records: Iterable[Record]) -> list[Record]:
    rank = {name: place for place, name in enumerate(SEVERITIES)}
    return sorted(records, key=lambda r: (rank.get(r.severity, 1), r.time), reverse=True)
