"""Why a line is there, and who wrote what in the commits of a pull request."""

from typing import Any, NamedTuple

from gitsentry.base.errors import SentryError
from gitsentry.base.text import plural
from gitsentry.changes import authorship
from gitsentry.changes import blame as blaming
from gitsentry.changes.blame import Line
from gitsentry.changes.ranges import range_of
from gitsentry.changes.reasons import Reason, Reasons
from gitsentry.changes.summary import Summary, summarise
from gitsentry.project import Project
from gitsentry.recorder import maintenance as recorder
from gitsentry.recorder import store


class Why(NamedTuple):
    path: str
    line: Line
    reason: Reason

    def as_json(self) -> dict[str, Any]:
        line, reason = self.line.as_json(), self.reason
        return {
            "path": self.path,
            **line,
            "model": reason.model or line["model"],
            "prompt_id": line["prompt"],
            "prompt": reason.prompt or None,
            "explanation": reason.explanation or None,
            "tool": (self.line.step and self.line.step.tool) or None,
            "command": reason.command or None,
            "tests": list(reason.tests),
            "subject": self.line.origin.subject if self.line.origin.commit else None,
            "shared_by": reason.teammate or None,
        }


def why(project: Project, path: str, number: int, revision: str = "") -> Why:
    found = blaming.blame(project, path, revision)
    if not 0 < number <= len(found.lines):
        raise SentryError(f"{path} has {plural(len(found.lines), 'line')}, and no line {number}")
    line = found.lines[number - 1]
    if line.step and store.exists(project):
        recorder.catch_up(project)  # a client writes its transcript after the hook
    return Why(path, line, Reasons(project).of(line.step) if line.step else Reason())


def summary(project: Project, revisions: str = "") -> Summary:
    if store.exists(project):
        recorder.catch_up(project)
    found = summarise(project, range_of(project.repo, revisions))
    return found._replace(commits=[project.redact(subject) for subject in found.commits])


def agent_trace(project: Project, revisions: str = "") -> list[dict[str, Any]]:
    """One record for each commit in which an agent wrote a line, oldest first."""
    found = authorship.authored(project, range_of(project.repo, revisions))
    return list(map(authorship.agent_trace, found))


def write_notes(project: Project, revisions: str = "") -> dict[str, list[str]]:
    """git-ai's notes. Returns the commits that got one, and those that kept the one they had."""
    found = authorship.authored(project, range_of(project.repo, revisions))
    written = authorship.write_notes(project, found)
    kept = [one.commit.id for one in found if one.commit.id not in written]
    return {"written": written, "kept": kept}
