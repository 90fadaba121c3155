from gitsentry.continuity.wake.counters import open_counters
from gitsentry.project import Project


def maintain(project: Project) -> None:
    """Catch the counters up after a sync or an import, so that no session start has to."""
    if not project.is_global:
        open_counters(project)
