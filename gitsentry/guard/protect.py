"""Acting on the effects of a tool call that may change something."""

import os
from contextlib import suppress
from typing import Any, NamedTuple

from gitsentry.brain.record import Record
from gitsentry.errors import SentryError, describe
from gitsentry.events import Answer, Event, Tool
from gitsentry.guard import directives
from gitsentry.guard.effects.effect import ROUTINE, STASHES, Effect
from gitsentry.guard.effects.places import Change, losing, protects
from gitsentry.guard.exposure import (
    commits,
    exposure,
    projects,
    repo_at,
    targets,
    to_pin,
    uncovered,
)
from gitsentry.guard.risk import action_of, reasons_of, site
from gitsentry.guard.settings import THRESHOLD
from gitsentry.guard.shell.call import UNKNOWN
from gitsentry.project import Project
from gitsentry.savepoints.checkpoint import checkpoint
from gitsentry.savepoints.points import latest
from gitsentry.text import one_line, some

FAULT = "save point before a tool call"
_WORTH_TELLING = 5  # from this score on, the way back is told every time; below it, once


class Prepared(NamedTuple):
    way_back: str  # for the agent
    problems: list[str]  # losses that it does not cover
    branches: list[str]


def protect(project: Project, event: Event, tool: Tool, answer: Answer) -> None:
    effects, folders, movable = _judged(project, tool, os.path.realpath(event.cwd))
    if refused := [effect for effect in effects if action_of(project, effect) == "deny"]:
        refuse(project, event, tool, answer, f"This call {some(reasons_of(refused), 3)}")
        return
    owners = projects(project, [*folders, *(e.folder for e in effects if e.folder)])
    questions = reasons_of([effect for effect in effects if action_of(project, effect) == "ask"])
    ways_back: list[str] = []
    branches: list[str] = []
    for owner in dict.fromkeys([project, *owners.values()]):
        own = [effect for effect in effects if owners.get(effect.folder) is owner]
        prepared = _prepare(owner, event, tool, own, answer, elsewhere=owner is not project)
        questions += prepared.problems
        branches += prepared.branches
        ways_back += filter(None, [prepared.way_back])
    if questions:
        answer.ask(
            project.redact(
                f"gitsentry: this call {some(questions, 3)}. That needs the user's approval."
            )
        )
    elif movable:
        from gitsentry.guard.safety import switch

        if moved := switch(project):
            answer.tell_both(f"gitsentry: {moved}")
    score = max((effect.score for effect in effects if effect.destructive), default=0)
    if ways_back and (
        score >= _WORTH_TELLING or directives.issue(project, event.session, "undo", "", track=False)
    ):
        answer.context.append(project.redact(f"gitsentry: {' '.join(ways_back)}"))
    if questions or branches or score >= _WORTH_TELLING:
        data = {
            "action": "ask" if questions else "save",
            "score": max((e.score for e in effects), default=0),
            "branches": branches,
        }
        _record(
            project, event, tool, answer, "risk", some(questions or reasons_of(effects), 3), data
        )


def refuse(project: Project, event: Event, tool: Tool, answer: Answer, reason: str) -> None:
    answer.deny(project.redact(f"gitsentry: {reason}. It was not run."))
    _record(project, event, tool, answer, "block", reason, {"action": "deny", "score": 10})


def _record(
    project: Project,
    event: Event,
    tool: Tool,
    answer: Answer,
    kind: str,
    reason: str,
    data: dict[str, Any],
) -> None:
    what = one_line(project.redact(_subject(project, tool)[:20_000]), 300)
    entry = Record(
        kind,
        f"{what}: {reason}",
        session=event.session,
        tags=("guard",),
        data=data | {"tool": tool.name},
    )
    try:
        project.ledger.append(entry)
    except (SentryError, OSError) as error:  # the decision stands without its record
        answer.notices.append(f"gitsentry: this could not be recorded: {describe(error)}")


def _subject(project: Project, tool: Tool) -> str:
    paths = dict.fromkeys((*tool.reads, *(edit.path for edit in tool.edits)))
    names = [project.repo.relative(path) or path for path in paths]
    return tool.command or f"{tool.name} {some(names, 3)}".strip()


def _judged(project: Project, tool: Tool, cwd: str) -> tuple[list[Effect], list[str], bool]:
    """The call's effects, the folders it works in, and whether it could run on another branch."""
    here = site(project)
    if tool.kind != "shell":
        effects: list[Effect] = []
        for edit in tool.edits:
            change: Change = (
                "deletes" if edit.deletes else "overwrites" if edit.old is None else "changes"
            )
            effects += filter(None, [losing(edit.path, change, here)])
        return effects, [os.path.dirname(edit.path) for edit in tool.edits], False
    from gitsentry.guard.effects.git import subcommand
    from gitsentry.guard.effects.judge import judge
    from gitsentry.guard.shell.readonly import changes_nothing
    from gitsentry.guard.shell.walk import trace

    traced = trace(tool.command, cwd, tool.dialect)
    effects = judge(traced, here)
    acting = [call for call in traced.calls if not call.remote and not changes_nothing(call)]
    gits = [subcommand(call) for call in acting if call.program == "git"]
    folders = {call.cwd for call in acting} | {folder for _, _, folder in gits}
    stays = not any(verb in ("checkout", "switch", "push") for verb, _, _ in gits)
    grave = [e for e in effects if e.score >= project.settings.get(THRESHOLD)]
    movable = stays and any(e.movable and e.folder in (cwd, here.root) for e in grave)
    return effects, sorted(folder for folder in folders if UNKNOWN not in folder), movable


def _prepare(
    project: Project,
    event: Event,
    tool: Tool,
    effects: list[Effect],
    answer: Answer,
    *,
    elsewhere: bool,
) -> Prepared:
    """Save one project. If that fails, everyone is told, and a loss becomes a question."""
    losses = [e for e in effects if e.destructive and e.score > ROUTINE]
    try:
        branches, keep = _commits_at_stake(project, effects, answer)
        include, problems = exposure(project, effects)
        risky = bool(losses or branches)
        before = latest(project)
        point = checkpoint(
            project,
            reason="risk" if risky else "tool",
            message=f"before: {_subject(project, tool)}",
            session=event.session,
            include=include,
            keep=keep,
            risky=risky,
        ).point
        lost = uncovered(project, losses, point.skipped, include)
    except (SentryError, OSError) as error:
        cause = project.redact(describe(error))
        answer.tell_both(f"gitsentry: no save point could be taken: {cause}")
        if any(effect.destructive for effect in effects):
            answer.ask(
                project.redact(
                    f"gitsentry: this call {some(reasons_of(effects), 3)}, "
                    "and nothing could be saved first."
                )
            )
        with suppress(OSError):  # the disk may be what failed
            project.report_fault(FAULT, cause)
        return Prepared("", [], [])
    project.clear_fault(FAULT)
    if set(point.skipped) - set(before.skipped if before else ()):
        from gitsentry.savepoints.health import not_covered

        answer.notices.append(f"gitsentry: {not_covered(point)}")
    saved = [
        e for e in losses if e.action == "save" and (e.revisions or not e.paths or any(targets(e)))
    ]
    words = []
    if saved:
        where = f" -C {project.repo.root}" * elsewhere
        words = [
            f"This call {some(reasons_of(saved), 3)}. Save point {point.id} holds what was there."
        ]
        if any(effect.hits for effect in saved):
            words.append(f"`git{where} sentry undo` brings the files back.")
        if any(protects(os.path.join(project.repo.root, name)) for name in include):
            words.append("If it removes gitsentry's hooks, `git sentry init` puts them back.")
        if branches:
            words.append(f"The commits are on the safety branch {some(branches, 3)}.")
        elif keep:
            stashed = any(STASHES in effect.revisions for effect in saved)
            how = "stash apply" if stashed else "branch NAME"
            words.append(
                f"Kept commits: {some([c[:12] for c in keep])} (`git{where} {how} COMMIT`)."
            )
    return Prepared(" ".join(words), [*problems, *lost], branches)


def _commits_at_stake(
    project: Project, effects: list[Effect], answer: Answer
) -> tuple[list[str], list[str]]:
    """Pins the safety branches. Returns them, and the commits for the save point to keep."""
    branches, keep = [], []
    for effect in effects:
        if set(effect.revisions) - {"HEAD"} and repo_at(project, effect.folder) is project.repo:
            keep += commits(project.repo, effect.revisions)  # a save point has HEAD anyway
        if tips := to_pin(project, effect, effects):
            from gitsentry.guard.safety import pin

            try:
                branches += pin(project, repo_at(project, effect.folder), tips)
            except SentryError as error:
                answer.tell_both(f"gitsentry: no safety branch could be made: {describe(error)}")
    return list(dict.fromkeys(branches)), list(dict.fromkeys(keep))
