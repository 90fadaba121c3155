"""Keeping the links, the renames and the list of watched paths ready for hooks."""

from gitsentry.memory.known_paths import read_watch
from gitsentry.memory.links import links
from gitsentry.memory.renames import track
from gitsentry.project import Project


def maintain(project: Project) -> None:
    if not project.store.exists:
        return
    graph = links(project)
    graph.refresh()
    if not project.is_global:
        if graph.targets("trouble") or graph.targets("file"):
            track(project, deep=True)
        read_watch(project)
