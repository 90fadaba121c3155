"""Which lines of each commit agents wrote, in the formats of other tools."""

import uuid
from collections import defaultdict
from collections.abc import Iterator, Mapping
from importlib.metadata import version
from typing import Any, NamedTuple
from urllib.parse import quote

from gitsentry.base import clock
from gitsentry.changes import commits, gitai, history
from gitsentry.changes.blobs import Blobs
from gitsentry.changes.commits import Commit
from gitsentry.changes.history import Origin
from gitsentry.changes.lines import hunks, runs
from gitsentry.changes.model import Step
from gitsentry.changes.ranges import Range
from gitsentry.changes.settle import settle
from gitsentry.project import Project

_PROVIDERS = {"claude": "anthropic", "gpt": "openai", "codex": "openai", "gemini": "google"}
_NAMESPACE = uuid.UUID("6f1c0a52-3b0e-4c55-9d0b-7c1f5e2a8b44")


class Authored(NamedTuple):
    commit: Commit
    files: Mapping[str, Mapping[int, Step]]  # by path, and by line number in that commit


def authored(project: Project, span: Range) -> list[Authored]:
    """Oldest first, without the commits in which no agent wrote a line."""
    repo, claims = project.repo, settle(project)
    known = list(commits.read(repo, span.commits).values())
    has_notes = bool(gitai.note_refs(repo))
    by_path: dict[str, list[Origin]] = defaultdict(list)
    for commit, files in zip(known, commits.files_of(repo, known), strict=True):
        files = [f for f in files if f.new and (has_notes or claims.under([f.path, f.was]))]
        blobs = Blobs(repo)
        blobs.load(blob for file in files for blob in (file.old_blob, file.new_blob))
        for file in files:
            old, new = blobs.text(file.old_blob), blobs.text(file.new_blob)
            if old is not None and new is not None:
                added = {number: number for hunk in hunks(old, new) for number in hunk.new}
                parent = (commit.parents[0], file.old_path) if file.old else ("", "")
                facts = (commit.identity, commit.time, commit.author, commit.time, commit.subject)
                by_path[file.path] += [Origin(commit.id, file.path, *facts, *parent, added)] * bool(
                    added
                )
    found: dict[str, dict[str, dict[int, Step]]] = defaultdict(dict)
    for path, origins in by_path.items():
        history.credit(repo, claims, origins, span.tip)
        for origin in filter(lambda origin: origin.steps, origins):
            found[origin.commit][path] = origin.steps
    return [Authored(commit, found[commit.id]) for commit in known if commit.id in found]


def write_notes(project: Project, found: list[Authored]) -> list[str]:
    """Returns the commits that got a note. One that has a note keeps it."""
    repo = project.repo
    noted = {
        row.split()[1] for row in repo.text("notes", f"--ref={gitai.REF}", "list").splitlines()
    }
    fresh = [one for one in found if one.commit.id not in noted]
    for commit, files in fresh:
        note = gitai.render(commit.id, commit.author, files).encode("utf-8", "surrogateescape")
        repo.run("notes", f"--ref={gitai.REF}", "add", "--file=-", commit.id, input=note)
    return [one.commit.id for one in fresh]


def agent_trace(one: Authored) -> dict[str, Any]:
    """A record of Agent Trace 0.1.0. The same commit always gives the same id."""
    files = [
        {"path": path, "conversations": list(_conversations(steps))}
        for path, steps in sorted(one.files.items())
    ]
    return {
        "version": "0.1.0",
        "id": str(uuid.uuid5(_NAMESPACE, one.commit.id)),
        "timestamp": clock.iso(one.commit.time),
        "vcs": {"type": "git", "revision": one.commit.id},
        "tool": {"name": "gitsentry", "version": version("git-sentry")},
        "files": files,
    }


def _conversations(steps: Mapping[int, Step]) -> Iterator[dict[str, Any]]:
    for session, model in dict.fromkeys((step.session, step.model) for step in steps.values()):
        own = {n for n, step in steps.items() if (step.session, step.model) == (session, model)}
        spans = runs([session if number in own else "" for number in range(max(own) + 1)])
        yield {
            "url": f"gitsentry://session/{quote(session, safe='', errors='replace')}",
            "contributor": {"type": "ai"} | ({"model_id": _model_id(model)} if model else {}),
            "ranges": [{"start_line": n, "end_line": n + count - 1} for n, count, _ in spans],
        }


def _model_id(model: str) -> str:
    provider = _PROVIDERS.get(model.partition("-")[0])
    return (f"{provider}/{model}" if provider else model)[:250]
