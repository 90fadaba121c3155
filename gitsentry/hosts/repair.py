"""Putting back what `init` installed and something else displaced."""

from gitsentry.base.text import some
from gitsentry.hosts.installed import active_folder, displaced, disturbed, lost_agent_files
from gitsentry.project import Project


def repair_git_hooks(project: Project, *, surely: bool = False) -> list[str]:
    """Put back what another installer displaced. Returns what to tell the person."""
    if not (surely or disturbed(project)):
        return []
    from gitsentry.hosts.setup.git_hooks import install

    lost = displaced(active_folder(project))
    install(project)
    if restored := [name for name in lost if name not in displaced(active_folder(project))]:
        return [f"gitsentry: put back its git hooks ({some(restored, 3)}), beside the new ones."]
    return []


def repair_agent_files(project: Project) -> list[str]:
    """`git clean -x` deletes them, and a host that watches its settings then drops our hooks."""
    if not lost_agent_files(project):
        return []
    from gitsentry.hosts.setup.agents import install

    restored = install(project, {}).changed
    return [f"gitsentry: put back its part of {some(restored, 3)}."] if restored else []
