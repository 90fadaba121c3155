"""Turning a proposal into a rule or a skill draft, turning it down, and taking either back."""

import json
import os
import re
from contextlib import suppress
from glob import escape, glob
from hashlib import sha256
from typing import Any, NamedTuple

from gitsentry.base import disk
from gitsentry.base.errors import Refused, SentryError
from gitsentry.brain.record import Record
from gitsentry.continuity.proposals import Proposal as Proposal
from gitsentry.continuity.proposals import proposals as proposals
from gitsentry.continuity.proposals import standing_verdicts
from gitsentry.memory.classify import words
from gitsentry.memory.forget import forget
from gitsentry.memory.remember import remember
from gitsentry.project import Project, current_session


class Promoted(NamedTuple):
    proposal: Proposal
    record: str = ""  # the rule's id
    path: str = ""  # the draft


class Reopened(NamedTuple):
    id: str
    record: str = ""  # the rule that was forgotten
    path: str = ""  # the draft that was removed


def approve(project: Project, id: str, *, text: str | None = None, becomes: str = "") -> Promoted:
    """A rule is a must-apply fact; a skill is a draft in the project's `.claude/skills`."""
    proposal = _find(project, id)
    if text is not None:
        if not text.strip():
            raise SentryError("the wording is empty", "Write it out, or reject the proposal.")
        proposal = proposal._replace(text=text.strip())
    if (becomes or proposal.becomes) == "skill":
        result = Promoted(proposal, path=_write_draft(project, proposal))
        made = {"draft": _checksum(result.path)}
    else:
        related = {"related": list(proposal.evidence[:10])} if proposal.records else {}
        rule = remember(project, proposal.text, kind="fact", must_apply=True, data=related)
        result = Promoted(proposal, record=rule.id)
        made = {"record": rule.id}
    _judge(project, proposal, "approved", **made)
    return result


def reject(project: Project, id: str) -> Proposal:
    proposal = _find(project, id)
    _judge(project, proposal, "rejected")
    return proposal


def reopen(project: Project, id: str) -> Reopened:
    """Take a verdict back. Its rule is forgotten, and its draft removed unless it was edited."""
    found = [v for v in standing_verdicts(project) if v.key.startswith(id.lower())]
    if len(found) != 1 or len(id) < 4:
        raise SentryError(f"no decided proposal has the id {id!r}")
    result, made = Reopened(found[0].key), found[0].data
    if rule := str(made.get("record", "")):
        forget(project, rule, reason="its proposal was reopened")
        result = result._replace(record=rule)
    skills = escape(os.path.join(project.repo.root, ".claude", "skills"))
    for path in glob(os.path.join(skills, f"*{escape(result.id[:4])}", "SKILL.md")):
        if _checksum(path) == made.get("draft") and project.repo.relative(path):
            os.remove(path)
            with suppress(OSError):  # something else was put there
                os.rmdir(os.path.dirname(path))
            result = result._replace(path=path)
    _note(project, result.id, {"verdict": "reopened"})
    return result


def _checksum(path: str) -> str:
    return sha256(disk.read_bytes(path)).hexdigest()


def _find(project: Project, id: str) -> Proposal:
    found = [proposal for proposal in proposals(project) if proposal.id.startswith(id.lower())]
    if len(found) != 1 or len(id) < 4:
        raise SentryError(f"no open proposal has the id {id!r}", "See `git sentry promote list`.")
    return found[0]


def _judge(project: Project, proposal: Proposal, verdict: str, **made: str) -> None:
    """It names the violations too, since a group's id moves as old ones drop out of view."""
    data = {"verdict": verdict, "covers": list(proposal.evidence[:200]) if proposal.records else []}
    _note(project, proposal.id, data | made)


def _note(project: Project, id: str, data: dict[str, Any]) -> None:
    text = f"Proposal {id} was {data['verdict']}"
    project.ledger.append(Record("verdict", text, session=current_session(), key=id, data=data))


def _write_draft(project: Project, proposal: Proposal) -> str:
    about = proposal.text.partition(": ")[2] if proposal.records else proposal.text
    subject = words(proposal.steps[-1] if proposal.steps else about)
    name = "-".join([*[w[:12] for w in subject if w.isascii()][:4], proposal.id[:4]])
    path = os.path.join(project.repo.root, ".claude", "skills", name, "SKILL.md")
    if project.repo.relative(path) is None:
        raise Refused(".claude/skills is a link to a folder outside the repository")
    if os.path.lexists(path):
        raise Refused(f"{path} exists already", "Move it away, or reject the proposal.")
    lines = ["---", f"name: {name}", f"description: {json.dumps(proposal.text)}", "---", ""]
    lines.append(proposal.text)
    if script := "\n".join(proposal.steps):
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", script))])
        lines += ["", "These steps worked:", "", f"{fence}sh", script, fence]
    os.makedirs(os.path.dirname(path), exist_ok=True)
    with open(path, "x", encoding="utf-8", errors="replace") as file:
        file.write("\n".join(lines) + "\n")
    return path
