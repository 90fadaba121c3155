"""Whether the hooks that `init` installed still reach gitsentry."""

import os
from collections.abc import Iterator
from functools import partial

from gitsentry.base.checks import Check
from gitsentry.hosts.installed import FIX, GIT_HOOKS_LAYOUT, active_folder, git_hooks_state
from gitsentry.hosts.relay import last_seen
from gitsentry.hosts.setup import agents, files, git_hooks
from gitsentry.hosts.setup.hosts import HOSTS, Scope, claude_settings
from gitsentry.hosts.setup.probe import probe_agent_hook, probe_git_hooks
from gitsentry.project import Project


def check(project: Project) -> Iterator[Check]:
    if not project.is_global:
        yield from _git_hooks(project)
    for agent, scope in agents.installed(project).items():
        yield _agent(project, agent, scope)
    if not project.is_global:
        for agent, scope in agents.installed(user := Project.user_wide(lenient=True)).items():
            yield _agent(user, agent, scope)


def _git_hooks(project: Project) -> Iterator[Check]:
    fix = partial(git_hooks.install, project)
    state = git_hooks_state(project).read()
    if not state:
        yield Check("git hooks", "fail", "not installed", "Run `git sentry init`.", fix)
        return
    if not os.path.exists(state["python"]):
        yield Check("git hooks", "fail", f"they start {state['python']}, which is gone", FIX, fix)
    elif state["version"] < GIT_HOOKS_LAYOUT:
        yield Check("git hooks", "warn", "they were installed by an older gitsentry", FIX, fix)
    remedy = FIX
    if not active_folder(project).startswith(project.repo.common_dir):
        remedy += " If this stays, move core.hooksPath above the [include] in .git/config."
    for name, fault in probe_git_hooks(project, git_hooks.hook_names(project)).items():
        if fault:
            yield Check(f"{name} hook", "fail", fault, remedy, fix)
        else:
            yield Check(f"{name} hook", "ok", "fires")


def _agent(project: Project, agent: str, scope: Scope) -> Check:
    host, root = HOSTS[agent], agents.root_of(project)
    title = host.title + (" (global)" if project.is_global else "")
    wanted, problems = agents.plan(project, {agent: scope})
    if problems:
        return Check(title, "fail", " ".join(problems))
    for name, parts in wanted.items():
        text = files.read(os.path.join(root, name))
        if stale := [part.what for part in parts if part.add(text) != text]:
            detail = f"missing or out of date in {name}: {', '.join(stale)}"
            return Check(title, "fail", detail, FIX, partial(agents.install, project, {}))
    if agent == "claude" and (off := _claude_switched_off(root)):
        return Check(title, "fail", off, "Correct that file.")
    every = [part for parts in wanted.values() for part in parts]
    for part in every:
        if part.command and (fault := probe_agent_hook(part.command, root)):
            return Check(title, "fail", f"the hook does not run: {fault}", "Run `git sentry init`.")
    detail = "installed: " + ", ".join(dict.fromkeys(part.what for part in every))
    if root and (seen := last_seen(project, agent)):
        return Check(title, "ok", f"{detail}; last session {seen}")
    if root and host.next_step and any(part.command for part in every):
        return Check(title, "warn", f"{detail}; it has not called a hook yet", host.next_step)
    return Check(title, "ok", detail)


def _claude_switched_off(root: str) -> str:
    for path, settings in claude_settings(root):
        for switch in ("disableAllHooks", "allowManagedHooksOnly"):
            if settings.get(switch) is True:
                return f"{switch} is set in {path}"
        events = settings.get("hooks")
        if isinstance(events, dict) and "sentry hook" in str(events) and _mistyped(events):
            return (
                f"a hook in {path} has a field of the wrong type, so Claude Code runs none of them"
            )
    return ""


def _mistyped(value: object) -> bool:
    if isinstance(value, list):
        return any(map(_mistyped, value))
    if not isinstance(value, dict):
        return False
    kinds: dict[str, type | tuple[type, ...]] = {
        "timeout": (int, float),
        "command": str,
        "matcher": str,
        "hooks": list,
    }
    wrong = any(not isinstance(value[key], kind) for key, kind in kinds.items() if key in value)
    return wrong or any(_mistyped(item) for item in value.values() if isinstance(item, list))
