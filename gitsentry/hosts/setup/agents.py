"""Installing gitsentry in agent hosts, for one working tree or for the user."""

import os
from functools import cache
from itertools import accumulate
from typing import NamedTuple

from gitsentry.base.errors import describe
from gitsentry.git.process import nul_split
from gitsentry.hosts.installed import agents_state
from gitsentry.hosts.setup import files
from gitsentry.hosts.setup.exclude import set_excluded
from gitsentry.hosts.setup.hosts import HOSTS, PERSONAL_SETTINGS, Place, Scope
from gitsentry.hosts.setup.parts import Part
from gitsentry.project import Project


class Outcome(NamedTuple):
    changed: list[str]
    problems: list[str]  # each names a file that was left alone, and why


def installed(project: Project) -> dict[str, Scope]:
    return dict(agents_state(project).read().get("agents", {}))


def root_of(project: Project) -> str:
    return "" if project.is_global else project.repo.root


def place_of(project: Project, scope: Scope) -> Place:
    @cache
    def tracked(name: str) -> bool:
        if project.is_global or os.path.isabs(name):
            return False
        query = ("--literal-pathspecs", "ls-files", "-z", "--recurse-submodules", "--")
        listed = project.repo.run(*query, name, _real_name(project, name))
        return bool(nul_split(listed))

    return Place(scope, root_of(project), tracked)


def obstacle(place: Place, name: str, part: Part) -> str:
    """Why the file must not be changed; empty if it may."""
    path = os.path.join(place.root, name)
    try:
        text = files.read(path)
        if part.add(text) == text:
            return ""
    except (ValueError, OSError) as error:
        return f"{name} was left alone: {_reason(error)}. Correct it, then run `git sentry init`."
    if _is_led_outside(place, name):
        return f"{name} was left alone: a tracked link leads it out of the repository."
    if place.scope == "local" and place.tracked(name):
        return f"{name} was left alone: it is tracked. Use --shared to change it, or --global."
    return ""


def _real_name(project: Project, name: str) -> str:
    return project.repo.relative(os.path.realpath(os.path.join(project.repo.root, name))) or name


def _is_led_outside(place: Place, name: str) -> bool:
    """A cloned repository must not choose where we write. The user's own links may."""
    real = os.path.realpath(os.path.join(place.root, name))
    inside = real.startswith(os.path.join(place.root, "")) and ".git" not in real.split(os.sep)
    steps = accumulate(name.split("/"), lambda above, part: f"{above}/{part}")
    links = (step for step in steps if os.path.islink(os.path.join(place.root, step)))
    return not os.path.isabs(name) and not inside and any(map(place.tracked, links))


def _reason(error: Exception) -> str:
    return describe(error) if isinstance(error, OSError) else str(error)


def plan(project: Project, agents: dict[str, Scope]) -> tuple[dict[str, list[Part]], list[str]]:
    """The parts that belong in each file, and the problems that keep others out."""
    wanted: dict[str, list[Part]] = {}
    problems = []
    for agent, scope in agents.items():
        place = place_of(project, scope)
        for part in HOSTS[agent].parts(place):
            obstacles = {name: obstacle(place, name, part) for name in part.paths}
            if name := next((name for name, why in obstacles.items() if not why), None):
                wanted.setdefault(name, []).append(part)
            else:
                problems.append(obstacles[part.paths[0]])
    return wanted, list(dict.fromkeys(problems))


def install(project: Project, agents: dict[str, Scope]) -> Outcome:
    """Add `agents` to those that are installed, and bring the files of all up to date."""
    root, changed = root_of(project), []
    with agents_state(project).edit(durable=True) as state:
        earlier = state.get("agents", {})
        agents, memos = earlier | agents, state.get("files", {})
        wanted, problems = plan(project, agents)
        for name, parts in _everything(project, earlier).items():
            if name in memos and name not in wanted and not problems:
                files.uninstall(root, name, parts, memos.pop(name))
        for name, parts in wanted.items():
            try:
                memo = files.install(root, name, parts, memos.get(name))
            except OSError as error:
                problems.append(f"{name} could not be written: {describe(error)}.")
                continue
            if memo is not memos.get(name):
                memos[name] = memo
                changed.append(name)
        state.update(version=1, agents=agents, files=memos)
        if root:
            shared = _everything(project, {a: s for a, s in agents.items() if s == "shared"})
            shared.pop(PERSONAL_SETTINGS, None)
            created = [n for n, memo in memos.items() if memo["created"] and not os.path.isabs(n)]
            set_excluded(project.repo, [_real_name(project, n) for n in created if n not in shared])
    return Outcome(changed, problems)


def uninstall(project: Project) -> Outcome:
    root, outcome = root_of(project), Outcome([], [])
    with agents_state(project).edit(durable=True) as state:
        memos = state.get("files", {})
        scope: Scope = "local" if root else "global"
        place = place_of(project, scope)
        # Every host is looked at, so that nothing stays behind if the record of `init` is lost.
        for name, parts in _everything(project, dict.fromkeys(HOSTS, scope)).items():
            if not os.path.exists(os.path.join(root, name)):
                continue
            if name not in memos and (place.tracked(name) or _is_led_outside(place, name)):
                continue
            try:
                if files.uninstall(root, name, parts, memos.get(name)):
                    outcome.changed.append(name)
            except (ValueError, OSError) as error:
                if name in memos:
                    outcome.problems.append(f"{name} was left alone: {_reason(error)}.")
        files.remove_empty_folders(root, list(memos.values()))
        if root:
            set_excluded(project.repo, [])
        state.clear()
    return outcome


def _everything(project: Project, agents: dict[str, Scope]) -> dict[str, list[Part]]:
    """Every file that may hold parts for these agents, whichever way they were installed."""
    root = root_of(project)
    places = [Place("global", root, bool)]
    if root:
        places = [Place("local", root, lambda name: True), Place("shared", root, bool)]
    found: dict[str, list[Part]] = {}
    for agent in agents:
        for place in places:
            for part in HOSTS[agent].parts(place):
                for name in part.paths:
                    found.setdefault(name, []).append(part)
    return found
