"""`init` and `uninstall`."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from gitsentry.base.errors import SentryError, describe
from gitsentry.base.text import plural
from gitsentry.config.edit import set_value
from gitsentry.config.general import EVERYTHING, LEVEL
from gitsentry.guard.safety import migrate
from gitsentry.hosts.setup import agents, git_hooks
from gitsentry.hosts.setup.hosts import HOSTS, Scope, every_host, uses_claude
from gitsentry.memory.embedding.models import pull_soon
from gitsentry.memory.new_commits import start_following
from gitsentry.ops.past_sessions import count_sessions
from gitsentry.project import Project, residence
from gitsentry.recorder.past import working_trees
from gitsentry.savepoints.checkpoint import checkpoint


class Setup(NamedTuple):
    level: int
    git_hooks: list[str]
    agents: list[str]
    changed: list[str]
    savepoint: str | None
    problems: list[str]
    notes: list[str]
    past_sessions: int  # that `import --sessions` would read


def init(
    project: Project, hosts: Sequence[str] = (), *, level: int | None = None, shared: bool = False
) -> Setup:
    """Safe to repeat. With no `hosts`, Claude Code is set up if there is a sign of it."""
    if unknown := [name for name in hosts if name not in (*HOSTS, "all")]:
        raise SentryError(f"there is no agent {unknown[0]!r}", f"Use {', '.join(HOSTS)} or all.")
    if shared and project.is_global:
        raise SentryError("--shared and --global exclude each other", "Choose one.")
    known = agents.installed(project)
    names = [n for name in hosts for n in (every_host() if name == "all" else [name])]
    if not names:
        names = list(known)
        if not names and (shared or uses_claude(agents.root_of(project))):
            names = ["claude"]
    if project.is_global and not names:
        raise SentryError("no agent was found", "Name one with --agent.")
    usual: Scope = "global" if project.is_global else "local"
    project.store.ensure()
    if level is not None:
        set_value(project.settings, LEVEL, level, "shared" if shared else usual)
        if shared:
            set_value(project.settings, LEVEL, None)  # it would outrank the shared one
    scopes: dict[str, Scope] = {n: "shared" if shared else known.get(n, usual) for n in names}
    hooks = [] if project.is_global else git_hooks.install(project)
    changed, problems = agents.install(project, scopes)
    savepoint = None
    if not project.is_global:
        migrate(project.repo)
        start_following(project)
        try:
            savepoint = checkpoint(project, reason="init").point.id
        except (SentryError, OSError) as error:
            problems.append(f"The first save point failed: {describe(error)}")
    notes = [HOSTS[n].next_step for n in scopes if n not in known and HOSTS[n].next_step]
    past = 0 if project.is_global else count_sessions(project)
    if past:
        found = plural(past, "past session")
        notes.append(f"Found {found}. `git sentry import --sessions` makes them searchable.")
    if project.level >= EVERYTHING:
        pull_soon(project)
    agents_set_up = list(known | scopes)
    return Setup(project.level, hooks, agents_set_up, changed, savepoint, problems, notes, past)


class Removal(NamedTuple):
    git_hooks: bool
    changed: list[str]
    problems: list[str]
    data: str  # the folder that stays


def uninstall(project: Project) -> Removal:
    """Linked worktrees share the git hooks, so they are all cleared."""
    changed, problems = [], []
    for tree in [project] if project.is_global else _working_trees(project):
        outcome = agents.uninstall(tree)
        changed += outcome.changed
        problems += outcome.problems
    residence.stop(project)
    had_hooks = not project.is_global and git_hooks.uninstall(project)
    return Removal(had_hooks, changed, problems, project.home)


def _working_trees(project: Project) -> list[Project]:
    roots = working_trees(project)
    live = [Project.open(r, lenient=True) for r in roots if os.path.exists(os.path.join(r, ".git"))]
    return [
        project,
        *(t for t in live if t.home == project.home and t.repo.root != project.repo.root),
    ]
