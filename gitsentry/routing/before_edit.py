"""What an agent is told as it is about to change files."""

from collections.abc import Iterable

from gitsentry.memory.known_paths import read_watch
from gitsentry.memory.settings import INJECT, MAX_TOKENS
from gitsentry.project import Project
from gitsentry.routing.delivery import Context, path_mark

MOST_INCIDENTS = 3
_MAX_CHECKED = 500


def warning_for(project: Project, session: str, agent: str, files: Iterable[str]) -> str:
    """Incidents on these absolute paths and must-apply facts for them, once in each context."""
    watch = read_watch(project)
    paths = [path for path in map(project.repo.relative, files) if path and watch.holds(path)]
    if not paths or not project.settings.get(INJECT):
        return ""
    context = Context(project, session, agent)
    version, checked = context.read().get("checked", ("", []))
    checked = checked if version == watch.version else []
    if not (paths := [path for path in dict.fromkeys(paths) if path_mark(path) not in checked]):
        return ""
    from gitsentry.memory.facts import must_apply
    from gitsentry.memory.incidents import on_files
    from gitsentry.routing.label import item_for, pack

    records = [*must_apply(project, paths), *on_files(project, paths, stale=False)[:MOST_INCIDENTS]]
    with context.telling() as told:
        fresh = {record.id: record for record in records if record.id not in told}
        items = (item_for(project, record) for record in fresh.values())
        packed = pack(items, project.settings.get(MAX_TOKENS))
        told += (item.id for item in packed.items)
    if not packed.left_out:
        context.note("checked", (watch.version, [*checked, *map(path_mark, paths)][-_MAX_CHECKED:]))
    return packed.text
