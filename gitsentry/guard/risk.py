"""One risk score, from 0 to 10, for commands, staged changes and tasks."""

import os
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from gitsentry.base.paths import real
from gitsentry.config.general import EVERYTHING
from gitsentry.git.process import Git
from gitsentry.guard.access import refusals
from gitsentry.guard.effects.effect import ACTIONS, ROUTINE, Action, Effect, Site
from gitsentry.guard.effects.judge import judge
from gitsentry.guard.exposure import projects, to_pin
from gitsentry.guard.lease import own_tips
from gitsentry.guard.made import Made
from gitsentry.guard.settings import DESTRUCTIVE, HARMLESS
from gitsentry.guard.staged import weigh_staged
from gitsentry.guard.stakes import stakes
from gitsentry.guard.tasks import LARGE, split, weigh_task
from gitsentry.project import Project, current_session
from gitsentry.savepoints.coverage import coverage_of
from gitsentry.savepoints.points import latest
from gitsentry.shell.call import UNKNOWN, Call
from gitsentry.shell.readonly import is_read_only
from gitsentry.shell.walk import trace


class Risk(NamedTuple):
    score: int
    destructive: bool  # it would discard work, files, history or data, whatever the tree holds
    action: Action
    reasons: tuple[str, ...]
    safety_branch: bool = False
    split: tuple[str, ...] = ()  # for a task: smaller steps


def site(
    project: Project, session: str = "", command: str = "", calls: Sequence[Call] = ()
) -> Site:
    """For judging one tool call of `session`."""

    def alias(folder: str, name: str) -> str:
        git = Git(folder) if os.path.isdir(folder) else project.repo
        return git.text("config", "--get", "--", f"alias.{name}", ok=range(256))

    repo, get = project.repo, project.settings.get
    git_dirs = (os.path.join(repo.root, ".git"), repo.common_dir)
    made = Made(project, session, command, calls)
    return Site(
        *(repo.root, git_dirs, alias, get(DESTRUCTIVE), get(HARMLESS), repo.linked_roots()),
        *(made.path, made.thing, partial(own_tips, project, calls)),
    )


def action_of(project: Project, effect: Effect) -> Action:
    """Below level 5, only what threatens the protection itself is asked about."""
    return effect.action if effect.always or project.level >= EVERYTHING else "save"


def reasons_of(effects: Sequence[Effect]) -> list[str]:
    """Gravest first."""
    ranked = sorted((e for e in effects if e.score >= ROUTINE), key=lambda effect: -effect.score)
    return list(dict.fromkeys(effect.reason.replace(UNKNOWN, "…") for effect in ranked))


def command_risk(
    project: Project, command: str, *, cwd: str = "", dialect: str = "posix", agent: str = ""
) -> Risk:
    """What the guard makes of a shell command started in `cwd`. Nothing is run or saved."""
    traced = trace(command, real(cwd or project.repo.root), dialect)
    read_only, here = is_read_only(traced), site(project, current_session(), command, traced.calls)
    effects = [] if read_only else judge(traced, here)
    effects += [
        Effect(10, text, "deny", False, always=True) for text in refusals(project, traced, agent)
    ]
    pins = False
    owners = projects(project, {effect.folder for effect in effects if effect.folder})
    for owner in dict.fromkeys(owners.values()):
        own = [effect for effect in effects if owners.get(effect.folder) is owner]
        pins |= any(to_pin(owner, effect, own) for effect in own)
        if point := latest(owner):
            problems = stakes(owner, own, coverage_of(owner, point)).problems
            effects += [Effect(8, problem, always=True) for problem in problems]
    if not effects:
        return (
            Risk(0, False, "allow", ())
            if read_only
            else Risk(1, False, "save", ("may change files",))
        )
    score = max(effect.score for effect in effects)
    action = max((action_of(project, effect) for effect in effects), key=ACTIONS.index)
    destructive = any(effect.destructive for effect in effects)
    reasons = tuple(reasons_of(effects)) or ("may change files",)
    return Risk(score, destructive, action, reasons, pins and action != "deny")


def staged_risk(project: Project, *, floor: int = 0) -> Risk:
    """The risk of committing what is staged. A score that cannot reach `floor` may be cut short."""
    points, destructive = weigh_staged(project, floor)
    score = min(10, sum(points.values()))
    reasons = tuple(sorted(points, key=lambda reason: -points[reason]))
    return Risk(score, destructive, "save" if points else "allow", reasons)


def task_risk(project: Project, text: str) -> Risk:
    """How large a bet a task is, with smaller steps if it is a large one."""
    weight = weigh_task(project, text)
    score = max(0, min(10, 1 + sum(weight.points.values())))
    reasons = tuple(sorted(weight.points, key=lambda reason: -weight.points[reason]))
    steps = split(text, weight) if score >= LARGE else ()
    return Risk(score, weight.destructive, "save" if steps else "allow", reasons, split=steps)
