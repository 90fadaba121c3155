"""Records from and to files."""

import json
import os
import sys
from collections.abc import Iterable
from functools import partial
from typing import Any, TextIO

import click

from gitsentry.base import disk
from gitsentry.base.text import plural
from gitsentry.cli.options import global_option, json_option, open_project
from gitsentry.cli.output import print_json, say
from gitsentry.cli.progress import show_progress
from gitsentry.memory.exchange import export_records, import_file, import_git_log
from gitsentry.ops.past_sessions import ImportedSessions, import_sessions


@click.command()
@click.argument("source", metavar="[FILE | RANGE]", required=False)
@click.option("--git-log", is_flag=True, help="Read this repository's commits, or those in RANGE.")
@click.option("--sessions", is_flag=True, help="Read the agent sessions that were run here.")
@click.option("-n", "--max-count", type=click.IntRange(1), help="Only the newest N commits.")
@click.option(
    "--format",
    type=click.Choice(["json", "markdown"], case_sensitive=False),
    help="By default it follows the file's name.",
)
@global_option
@json_option
def import_command(
    source: str | None,
    git_log: bool,
    sessions: bool,
    max_count: int | None,
    format: str | None,
    user_wide: bool,
    as_json: bool,
) -> None:
    """Add past agent sessions, git's history, JSON lines, an AgentSentry export or Markdown notes.

    Sessions are those of Claude Code, Codex, Gemini CLI and OpenCode, in any worktree.
    A JSON line needs only "text". FILE may be a folder of notes, or `-` for standard input.
    One bad line in it stops the whole import. Importing again adds nothing twice.
    """
    project = open_project(user_wide)
    progress = partial(show_progress, doing="Importing")
    if sessions:
        if source or git_log or max_count or format or user_wide:
            raise click.UsageError("--sessions takes no FILE, and no option but --json.")
        return _show_sessions(import_sessions(project, progress), as_json)
    if git_log:
        result = import_git_log(project, source or "HEAD", limit=max_count, progress=progress)
    elif source and not max_count:
        result = import_file(project, source, format=format or "", progress=progress)
    else:
        raise click.UsageError(
            "give a FILE, --sessions, or --git-log (which alone takes --max-count)."
        )
    if as_json:
        return print_json(result)
    say(f"Imported {plural(result.imported, 'record')}.")
    for count, why in (
        (result.skipped, "already here"),
        (result.erased, "erased here earlier"),
        (result.refused, "a file may not erase, or hide what it does not hold"),
    ):
        if count:
            say((f"  Left out {count:,}: {why}.", "dim"))
    return None


def _show_sessions(result: ImportedSessions, as_json: bool) -> None:
    if as_json:
        print_json(result)
        return
    hosts = ", ".join(f"{count:,} of {host}" for host, count in result.hosts.items())
    say(f"Imported {plural(result.sessions, 'session')}" + (f" ({hosts})." if hosts else "."))
    kept = {"exchange": result.exchanges, "lesson": result.lessons, "note": result.notes}
    if listed := ", ".join(plural(count, noun) for noun, count in kept.items() if count):
        say(f"  `git sentry recall` now also finds {listed}.")
    for count, noun, why in (
        (result.skipped, "session", "nothing new"),
        (result.unknown_lines, "line", "damaged, or of an unknown type"),
    ):
        if count:
            say((f"  Left out {plural(count, noun)}: {why}.", "dim"))
    for problem in result.problems:
        say((problem, "yellow"), err=True)


@click.command()
@click.option("-o", "--output", metavar="FILE", help="Write to this file, not standard output.")
@click.option("-k", "--kind", "kinds", multiple=True, help="Only records of this kind.")
@click.option("--since", default="", metavar="WHEN", help="Only since a date, or the last 30d.")
@click.option("--team", is_flag=True, help="Only what the team may read: no prompts or commands.")
@global_option
@json_option
def export_command(
    output: str | None,
    kinds: tuple[str, ...],
    since: str,
    team: bool,
    user_wide: bool,
    as_json: bool,
) -> None:
    """Print every record as JSON lines, oldest first, for `import` to read.

    It is your backup, so it holds your private records too.
    """
    records = export_records(open_project(user_wide), kinds=kinds, since=since, team=team)
    if output in (None, "-"):
        _write(records, sys.stdout)
        return
    draft = f"{output}.{os.urandom(4).hex()}.tmp"  # a failure must not cost the last backup
    try:
        with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "w") as file:
            _write(records, file)
        os.replace(draft, str(output))
    finally:
        disk.remove(draft)


def _write(records: Iterable[dict[str, Any]], stream: TextIO) -> None:
    stream.writelines(json.dumps(record) + "\n" for record in records)
