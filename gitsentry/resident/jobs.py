"""What the resident does between calls, besides saving a person's edits.

A job returns the seconds until it wants to run again, or None for never. Calls wait while one
runs, so work that is slow or stays connected belongs in a process that the job starts and minds.
"""

from collections.abc import Callable, Mapping
from typing import get_args

from gitsentry.base.events import EventKind
from gitsentry.config.general import EVERYTHING
from gitsentry.guard.risk import command_risk
from gitsentry.hosts.steps.registry import agent_steps, git_steps
from gitsentry.memory.embedding.load import embedder
from gitsentry.memory.settings import INJECT
from gitsentry.project import Project
from gitsentry.resident.mesh import keep_live
from gitsentry.routing.route import has_material

Job = Callable[[Project], float | None]


def load_rules(project: Project) -> None:
    """Before the first call: until then, a hook is quicker on its own."""
    for kind in get_args(EventKind):
        agent_steps(kind)
    for name in ("pre-commit", "commit-msg"):
        git_steps(name)
    project.redact("password = 'to load the rules'")
    command_risk(project, "make")


def _load_model(project: Project) -> None:
    if project.level >= EVERYTHING and project.settings.get(INJECT) and has_material(project):
        embedder(project)


JOBS: Mapping[str, Job] = {
    "live sync": keep_live,
    "loading the model": _load_model,
}
