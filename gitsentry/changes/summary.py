"""What a range of commits was asked to do, and what agents wrote in it, for a pull request."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from gitsentry.base.text import one_line, plural
from gitsentry.changes import commits, diffs, gitai, history
from gitsentry.changes.blobs import Blobs
from gitsentry.changes.lines import hunks
from gitsentry.changes.model import Step
from gitsentry.changes.ranges import Range
from gitsentry.changes.reasons import Reasons
from gitsentry.changes.settle import settle
from gitsentry.git.loose import object_id
from gitsentry.memory.facts import current
from gitsentry.project import Project
from gitsentry.recorder.evidence import requests
from gitsentry.recorder.model import Prompt

_SHOWN = 30  # rows of one list
_MARKUP = re.compile(r"[\\`*_\[\]<>|&~$#!]")


class FileShare(NamedTuple):
    path: str
    added: int
    by_agents: int
    sessions: list[str]


class Agent(NamedTuple):
    session: str
    host: str
    model: str
    lines: int


class Summary(NamedTuple):
    base: str
    tip: str
    commits: list[str]  # their subjects
    asked: list[str]
    decided: list[str]
    tested: list[str]
    files: list[FileShare]
    agents: list[Agent]


def summarise(project: Project, span: Range) -> Summary:
    files, lines = [], list[Step]()
    for path, added, steps in _written(project, span):
        files.append(FileShare(path, added, len(steps), sorted({s.session for s in steps})))
        lines += steps
    steps = sorted(set(lines), key=lambda step: step.time)
    source = Reasons(project)
    reasons = {step: source.of(step) for step in steps}
    # Of each command, the last result: a test that failed and was then mended has passed.
    tested = {test.rpartition("` ")[0]: test for r in reasons.values() for test in r.tests}
    counts = Counter(step.session for step in lines)
    agents = {
        s.session: Agent(s.session, s.host, r.model or s.model, counts[s.session])
        for s, r in reasons.items()
    }
    return Summary(
        span.base,
        span.tip,
        [commit.subject for commit in commits.read(project.repo, span.commits).values()],
        requests([Prompt("", reason.prompt) for reason in reasons.values()]),
        _decided(project, span, set(agents)),
        list(tested.values()),
        sorted(files, key=lambda file: (-file.by_agents, file.path)),
        list(agents.values()),
    )


def _written(project: Project, span: Range) -> Iterator[tuple[str, int, list[Step]]]:
    """Each changed file, the lines that it gained, and the step behind each that an agent wrote."""
    repo, claims = project.repo, settle(project)
    ends = commits.read(repo, list(filter(None, (span.base, span.tip))))
    base = ends[span.base].tree if span.base else object_id("tree", b"", repo.object_format)
    (files,) = diffs.between(repo, [(base, ends[span.tip].tree)])
    has_notes, inside = bool(gitai.note_refs(repo)), set(span.commits)
    for start in range(0, len(files), 200):
        blobs, some = Blobs(repo), files[start : start + 200]
        blobs.load(blob for file in some for blob in (file.old_blob, file.new_blob))
        for file in some:
            old, new = blobs.text(file.old_blob), blobs.text(file.new_blob)
            found = [] if old is None or new is None else hunks(old, new)
            added = {number for hunk in found for number in hunk.new}
            origins = []
            if added and (has_notes or claims.under([file.path, file.was])):
                revisions = f"{span.base}..{span.tip}" if span.base else span.tip
                traced = history.origins_of(history.start_blame(repo, file.path, revisions))
                origins = [origin for origin in traced if origin.commit in inside]
                history.credit(repo, claims, origins, span.tip, file.path, new)
            steps = [step for o in origins for n, step in o.steps.items() if o.lines[n] in added]
            yield file.path, len(added), steps


def _decided(project: Project, span: Range, sessions: set[str]) -> list[str]:
    """The decisions that those sessions recorded, or that were recorded on these commits."""
    if not project.store.exists:
        return []
    inside = set(span.commits)
    found = project.catalog.find(kinds=["decision"])
    related = [record for record in found if record.session in sessions or record.commit in inside]
    return [record.signed_text for record in reversed(current(project, related))]


def as_markdown(summary: Summary) -> str:
    added = sum(file.added for file in summary.files)
    by_agents = sum(file.by_agents for file in summary.files)
    lines = [
        f"{plural(len(summary.commits), 'commit')}, {plural(len(summary.files), 'file')}. "
        f"Agents wrote {by_agents:,} of {plural(added, 'added line')}."
    ]
    sections = {
        "Asked": [_text(prompt, 400) for prompt in summary.asked],
        "Decided": [_text(decision, 400) for decision in summary.decided],
        "Tested": [_test(test) for test in summary.tested]
        or ["This clone has no record of tests after these edits."] * bool(summary.agents),
        "Commits": [_text(subject) for subject in summary.commits],
    }
    for title, items in sections.items():
        if items:
            lines += ["", f"## {title}", "", *(f"- {item}" for item in items[:_SHOWN])]
            lines += [f"- and {len(items) - _SHOWN:,} more"] * (len(items) > _SHOWN)
    if written := [file for file in summary.files if file.by_agents]:
        lines += ["", "## Written by agents", "", "| File | Added lines | By agents | Sessions |"]
        lines.append("|---|--:|--:|---|")
        for path, total, own, sessions in written[:_SHOWN]:
            names = ", ".join(_text(session[:8]) for session in sessions)
            cell = _code(path).replace("|", r"\|")
            lines.append(f"| {cell} | {total:,} | {own:,} | {names} |")
        lines += [f"| and {len(written) - _SHOWN:,} more | | | |"] * (len(written) > _SHOWN)
        lines.append("")
        for session, host, model, count in summary.agents[:_SHOWN]:
            about = _text(", ".join(filter(None, (host, model))))
            lines.append(f"- Session {_code(session)} ({about}): {plural(count, 'line')}")
    return "\n".join(lines)


def _text(text: str, width: int = 200) -> str:
    """It stays text on the page: no markup, no picture, and nobody is mentioned."""
    plain = _MARKUP.sub(r"\\\g<0>", one_line(text, width))
    return re.sub(r"(?<!\w)@[\w/-]+", lambda found: _code(found[0].replace("\\", "")), plain)


def _code(text: str) -> str:
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    padding = " " * ("`" in text)
    return f"{fence}{padding}{one_line(text, 300)}{padding}{fence}"


def _test(test: str) -> str:
    command, _, result = test.removeprefix("`").rpartition("` ")
    return f"{_code(command)} {_text(result)}"
