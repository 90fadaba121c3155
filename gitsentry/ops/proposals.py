"""Turning a proposal into a rule or a skill draft, or turning it down."""

import json
import os
import re
from typing import NamedTuple

from gitsentry.base.errors import Refused, SentryError
from gitsentry.brain.record import Record
from gitsentry.continuity.proposals import Proposal as Proposal
from gitsentry.continuity.proposals import proposals as proposals
from gitsentry.memory.classify import words
from gitsentry.memory.remember import remember
from gitsentry.project import Project, current_session


class Promoted(NamedTuple):
    proposal: Proposal
    record: str = ""  # the rule's id
    path: str = ""  # the draft


def approve(project: Project, id: str, *, text: str = "", becomes: str = "") -> Promoted:
    """A rule is a must-apply fact; a skill is a draft in the project's `.claude/skills`."""
    proposal = _find(project, id)
    proposal = proposal._replace(text=text.strip() or proposal.text)
    if (becomes or proposal.becomes) == "skill":
        result = Promoted(proposal, path=_write_draft(project, proposal))
    else:
        related = {"related": list(proposal.evidence[:10])} if proposal.records else {}
        rule = remember(project, proposal.text, kind="fact", must_apply=True, data=related)
        result = Promoted(proposal, record=rule.id)
    _judge(project, proposal, "approved")
    return result


def reject(project: Project, id: str) -> Proposal:
    proposal = _find(project, id)
    _judge(project, proposal, "rejected")
    return proposal


def _find(project: Project, id: str) -> Proposal:
    found = [proposal for proposal in proposals(project) if proposal.id.startswith(id.lower())]
    if len(found) != 1 or len(id) < 4:
        raise SentryError(f"no open proposal has the id {id!r}", "See `git sentry promote list`.")
    return found[0]


def _judge(project: Project, proposal: Proposal, verdict: str) -> None:
    """It names the violations too, since a group's id moves as old ones drop out of view."""
    data = {"verdict": verdict, "covers": list(proposal.evidence[:200]) if proposal.records else []}
    text = f"Proposal {proposal.id} was {verdict}"
    record = Record("verdict", text, session=current_session(), key=proposal.id, data=data)
    project.ledger.append(record)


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
