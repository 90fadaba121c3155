"""What needs attention at the start of a session."""

from collections.abc import Iterator, Sequence

from gitsentry.config.settings import POLICY_FILE
from gitsentry.continuity.wake.briefing import Briefing, gather
from gitsentry.continuity.wake.items import Item
from gitsentry.ops.settings import problems
from gitsentry.orders.rule import declared
from gitsentry.project import Project
from gitsentry.secrets import named


def wake(
    project: Project,
    *,
    session: str = "",
    source: str = "",
    broken_hooks: Sequence[str] = (),
    host_notes: Sequence[str] = (),
    everything: bool = False,
) -> Briefing:
    """Open `project` leniently, so that a bad setting is an item and not an error."""
    checks = {
        "settings": lambda: _bad_settings(project),
        "named secrets": lambda: _missing_secrets(project),
        "hooks": lambda: (Item("hooks", problem) for problem in broken_hooks),
    }
    return gather(
        project,
        session=session,
        source=source,
        checks=checks,
        host_notes=host_notes,
        everything=everything,
    )


def _missing_secrets(project: Project) -> Iterator[Item]:
    if notice := named.notice(project):
        yield Item("settings", notice)


def _bad_settings(project: Project) -> Iterator[Item]:
    found = [*problems(project), *(f"{POLICY_FILE}: {text}" for text in declared(project)[1])]
    for problem in dict.fromkeys([*project.settings.problems, *found]):
        yield Item("settings", problem)
