"""Acting on the effects of a tool call that may change something."""

import os
import re
import shlex
from contextlib import suppress
from typing import Any, NamedTuple

from gitsentry.base.errors import SentryError
from gitsentry.base.events import Answer, Event, Tool
from gitsentry.base.paths import real
from gitsentry.base.text import one_line, some
from gitsentry.brain.record import Record
from gitsentry.config.general import EVERYTHING
from gitsentry.guard.effects.effect import ROUTINE, STASHES, Effect
from gitsentry.guard.effects.judge import judge
from gitsentry.guard.effects.places import losing, within
from gitsentry.guard.exposure import commits, projects, repo_at, to_pin
from gitsentry.guard.made import expect
from gitsentry.guard.recovery import of_files
from gitsentry.guard.risk import action_of, reasons_of, site
from gitsentry.guard.safety import pin, switch
from gitsentry.guard.settings import THRESHOLD
from gitsentry.guard.stakes import stakes
from gitsentry.orders import directives
from gitsentry.project import Project, safe_description
from gitsentry.savepoints.checkpoint import Saved, checkpoint
from gitsentry.savepoints.health import not_covered
from gitsentry.savepoints.points import latest
from gitsentry.shell.call import UNKNOWN
from gitsentry.shell.changes import Change
from gitsentry.shell.git_call import subcommand
from gitsentry.shell.readonly import changes_nothing
from gitsentry.shell.walk import trace

FAULT = "save point before a tool call"
_WORTH_TELLING = 5  # from this score on, the way back is told every time; below it, once


class Prepared(NamedTuple):
    way_back: str  # for the agent
    problems: list[str]  # losses that it does not cover
    branches: list[str]
    surprising: bool = False  # the command does not look as if it lost a file
    point: str = ""


class Judged(NamedTuple):
    effects: list[Effect]
    folders: list[str]  # that it works in
    movable: bool  # it could as well run on another branch


def protect(project: Project, event: Event, tool: Tool, answer: Answer) -> None:
    effects, folders, movable = _judged(project, event.session, tool, real(event.cwd))
    if refused := [effect for effect in effects if action_of(project, effect) == "deny"]:
        refuse(project, event, tool, answer, f"This call {some(reasons_of(refused), 3)}")
        return
    owners = projects(project, [*folders, *(e.folder for e in effects if e.folder)])
    questions = reasons_of([effect for effect in effects if action_of(project, effect) == "ask"])
    ways_back: list[str] = []
    branches: list[str] = []
    surprising, point = False, ""
    for owner in dict.fromkeys([project, *owners.values()]):
        own = [effect for effect in effects if owners.get(effect.folder) is owner]
        git = _git_for(project, owner, own, event, tool)
        prepared = _prepare(owner, event, tool, own, answer, git)
        surprising |= prepared.surprising
        point = prepared.point if owner is project else point
        questions += prepared.problems
        branches += prepared.branches
        ways_back += filter(None, [prepared.way_back])
    if project.level >= EVERYTHING:
        with suppress(OSError):  # without the note, a later removal is asked about
            expect(project, event.session, tool, real(event.cwd))
    if questions:
        answer.ask(
            project.redact(
                f"gitsentry: this call {some(questions, 3)}. That needs the user's approval."
            )
        )
    elif movable and (moved := switch(project)):
        answer.tell_both(f"gitsentry: {moved}")
    score = max((effect.score for effect in effects if effect.destructive), default=0)
    if ways_back and (
        surprising
        or score >= _WORTH_TELLING
        or directives.issue(project, event.session, "undo", "", track=False)
    ):
        answer.context.append(project.redact(f"gitsentry: {' '.join(ways_back)}"))
    if questions or branches or score >= _WORTH_TELLING:
        data = {
            "action": "ask" if questions else "save",
            "score": max((e.score for e in effects), default=0),
            "branches": branches,
            "savepoint": point,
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
        why = safe_description(error, project)
        answer.notices.append(f"gitsentry: this could not be recorded: {why}")


def _subject(project: Project, tool: Tool) -> str:
    paths = dict.fromkeys((*tool.reads, *(edit.path for edit in tool.edits)))
    names = [project.repo.relative(path) or path for path in paths]
    return tool.command or f"{tool.name} {some(names, 3)}".strip()


def _judged(project: Project, session: str, tool: Tool, cwd: str) -> Judged:
    if tool.kind != "shell":
        here = site(project, session)
        effects: list[Effect] = []
        for edit in tool.edits:
            change: Change = (
                "deletes" if edit.deletes else "overwrites" if edit.old is None else "changes"
            )
            effects += filter(None, [losing(edit.path, change, here)])
        return Judged(effects, [os.path.dirname(edit.path) for edit in tool.edits], False)
    traced = trace(tool.command, cwd, tool.dialect)
    here = site(project, session, tool.command, traced.calls)
    effects = judge(traced, here)
    acting = [call for call in traced.calls if not call.remote and not changes_nothing(call)]
    gits = [subcommand(call) for call in acting if call.program == "git"]
    folders = {call.cwd for call in acting} | {folder for _, _, folder in gits}
    stays = not any(verb in ("checkout", "switch", "push") for verb, _, _ in gits)
    grave = [e for e in effects if e.score >= project.settings.get(THRESHOLD)]
    movable = stays and any(e.movable and e.folder in (cwd, here.root) for e in grave)
    return Judged(effects, sorted(folder for folder in folders if UNKNOWN not in folder), movable)


def _git_for(home: Project, owner: Project, own: list[Effect], event: Event, tool: Tool) -> str:
    """How to start a command for `owner` from wherever the call leaves the agent."""
    root = owner.repo.root
    if any(effect.hits == "worktree" for effect in own):
        root = owner.repo.common_dir if within(home.repo.root, root) else home.repo.root
    stays = not re.search(r"(?i)\b(cd|pushd|popd|set-location)\b", tool.command)
    return "git" if stays and real(event.cwd) == root else f"git -C {shlex.quote(root)}"


def _prepare(
    project: Project, event: Event, tool: Tool, effects: list[Effect], answer: Answer, git: str
) -> Prepared:
    """Save one project. If that fails, everyone is told, and a loss becomes a question."""
    losses = [e for e in effects if e.destructive and e.score > ROUTINE]
    quiet = [e for e in effects if e.hits in ("ignored", "worktree") and not e.possible]
    told = list(dict.fromkeys(e for e in (*losses, *quiet) if e.action == "save"))

    def save(risky: bool) -> Saved:
        return checkpoint(
            project,
            reason="risk" if risky else "tool",
            message=f"before: {_subject(project, tool)}",
            session=event.session,
            keep=keep,
            risky=risky,
            trusting=not any(effect.destructive for effect in effects),
        )

    try:
        branches, keep = _commits_at_stake(project, effects, answer)
        before = latest(project)
        saved = save(risky := bool(losses or branches))
        found = stakes(project, effects, saved.coverage, told)
        surprising = any(found.names[effect] for effect in quiet)
        if not risky and (surprising or found.problems):  # this also reads busy logs
            saved = save(True)
            found = stakes(project, effects, saved.coverage, told)
    except (SentryError, OSError) as error:
        cause = safe_description(error, project)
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
    if set(saved.point.skipped) - set(before.skipped if before else ()):
        answer.notices.append(f"gitsentry: {not_covered(saved.point)}")
    words = []
    if told := [e for e in told if found.names[e] or (e.destructive and not e.paths)]:
        certain = [effect._replace(score=max(effect.score, ROUTINE)) for effect in told]
        words = [f"This call {some(reasons_of(certain), 3)}."]
        files = of_files(project, saved, found, told, git)
        words.append(files or f"Save point {saved.point.id} is from just before it.")
        if branches:
            words.append(f"The commits are on the safety branch {some(branches, 3)}.")
        elif keep:
            stashed = any(STASHES in effect.revisions for effect in told)
            how = "stash apply" if stashed else "branch NAME"
            words.append(f"Kept commits: {some([c[:12] for c in keep])} (`{git} {how} COMMIT`).")
    return Prepared(" ".join(words), found.problems, branches, surprising, saved.point.id)


def _commits_at_stake(
    project: Project, effects: list[Effect], answer: Answer
) -> tuple[list[str], list[str]]:
    """Pins the safety branches. Returns them, and the commits for the save point to keep."""
    branches, keep = [], []
    for effect in effects:
        if set(effect.revisions) - {"HEAD"} and repo_at(project, effect.folder) is project.repo:
            keep += commits(project.repo, effect.revisions)  # a save point has HEAD anyway
        if tips := to_pin(project, effect, effects):
            try:
                branches += pin(project, repo_at(project, effect.folder), tips)
            except SentryError as error:
                why = safe_description(error, project)
                answer.tell_both(f"gitsentry: no safety branch could be made: {why}")
    return list(dict.fromkeys(branches)), list(dict.fromkeys(keep))
