import click

from gitsentry.base import clock
from gitsentry.base.text import one_line, plural, some
from gitsentry.cli.options import json_option
from gitsentry.cli.output import print_json, say
from gitsentry.ops.status import overview
from gitsentry.project import Project


@click.command()
@json_option
def command(as_json: bool) -> None:
    """Show uncommitted work, the last commit and save point, worktrees and live sessions."""
    found = overview(Project.covering())
    if as_json:
        print_json(found)
        return
    git, commit, point = found.git, found.last_commit, found.last_save_point
    branch = [git.branch or "detached", *(["protected"] if found.protected else [])]
    if git.upstream:
        branch.append(f"{git.ahead} ahead of and {git.behind} behind {git.upstream}")
    kinds = ("staged", "modified", "untracked", "conflicted")
    work = [f"{len(paths):,} {kind}" for kind in kinds if (paths := getattr(git, kind))]
    _row("Branch", ", ".join(branch))
    _row("Uncommitted", ", ".join(work) or "nothing")
    if commit:
        _row("Last commit", f"{clock.ago(commit.time)}: {one_line(commit.subject, 60)}")
    if point:
        since = f"{plural(found.unsaved, 'file')} changed" if found.unsaved else "no change"
        _row("Save point", f"{clock.ago(point.time)}: {point.id}, {since} since")
        if found.led_to_save_point:
            _row("", f"after {one_line(found.led_to_save_point, 60)}")
    for tree in found.worktrees:
        if len(found.worktrees) > 1:
            place = f"{tree.path}{' (this one)' if tree.here else ''}"
            _row(
                "Worktree",
                f"{place}: {tree.branch or 'detached'}, {tree.uncommitted:,} uncommitted",
            )
        for session in tree.sessions:
            goal = f": {one_line(session.goal, 60)}" if session.goal else ""
            _row(
                "Session", f"{session.id[:8]}, {session.host}, {clock.ago(session.last_seen)}{goal}"
            )
            if session.files:
                _row("", some(session.files))
    for number, name in enumerate(found.safety_branches):
        _row("" if number else "Safety", name)
    if resident := found.resident:
        _row("Resident", f"process {resident.pid}, started {clock.ago(resident.started)}")
    _row("Level", str(found.level))
    for warning in found.warnings:
        say((warning, "yellow"))


def _row(label: str, value: str) -> None:
    say((f"{label:<13}", "dim"), value)
