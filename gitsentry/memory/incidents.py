"""What went wrong before in the files that are about to change."""

from collections.abc import Iterable

from gitsentry.base.patterns import covers
from gitsentry.brain.record import Record
from gitsentry.memory.commit_text import is_bare_commit
from gitsentry.memory.facts import binding, brains, current, gravest_first
from gitsentry.memory.links import links
from gitsentry.memory.renames import former_names, present_name, track
from gitsentry.memory.staleness import is_outdated
from gitsentry.memory.terms import conditions, with_folders
from gitsentry.project import Project

NEWEST = 50  # for each name of a file


def on_files(project: Project, paths: Iterable[str], *, stale: bool = True) -> list[Record]:
    """Incidents and violations in force on these root-relative paths, gravest first.

    Those on a folder above a path, or on an earlier name of it, count too. Without `stale`, those
    whose files are gone or rewritten are left out.
    """
    found = (r for r in about_files(project, paths, "trouble") if not is_bare_commit(r))
    return gravest_first(r for r in found if stale or not is_outdated(project, r))


def about_files(project: Project, paths: Iterable[str], *edges: str) -> list[Record]:
    if not project.store.exists:
        return []
    track(project)
    ids = []
    for path in paths:
        names = [*with_folders(path), *former_names(project, path)]
        for edge in (e for kind in edges for e in links(project).into(kind, names, NEWEST)):
            above = path.startswith(f"{edge.target}/")
            if above or present_name(project, edge.target, edge.time) == path:
                ids.append(edge.source)
    return current(project, project.catalog.get_many(dict.fromkeys(ids)).values())


def watched(project: Project) -> tuple[list[str], set[str]]:
    """The globs of binding facts, and every path that `on_files` or those globs may lead to."""
    facts = [record for brain in brains(project) for record in binding(brain)]
    globs = sorted({glob for record in facts for glob in conditions(record).paths})
    if not project.store.exists:
        return globs, set()
    graph = links(project)
    paths = set(graph.targets("trouble"))
    if paths or globs:
        track(project)
        renamed = graph.renamed()
        moved = [old for old in renamed if old in paths or any(covers(g, old) for g in globs)]
        for old in moved:
            fresh = {step.new for step in graph.renames("old", old)} - paths
            paths |= fresh
            moved += fresh & renamed
    return globs, paths
