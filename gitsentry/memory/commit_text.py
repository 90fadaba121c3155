"""Whether a commit's message says more than what was done."""

import re

from gitsentry.brain.record import Record

# What git and hosting sites write: a revert's source, trailers, and a squash's list of subjects.
_GENERATED = (
    r"(?mi)^\W*(?:this reverts commit .*|cherry picked from .*|[a-z]+(?:-[a-z]+)+: .*"
    r"|generated with .*|(?:fixes|closes|resolves|refs):? \S+)$|^\* .*$"
)
_TROUBLE = (
    r"(?i)\b(?:br(?:oke|eak)|caus|crash|fail|regress|bug|outage|corrupt|leak|lost|hang|hung|slow"
    r"|error|wrong|flak|twice|tim(?:ed|es|e) ?out|deadlock|incident|down\b)"
)
_FEWEST_WORDS = 3


def has_reason(message: str) -> bool:
    return len(re.findall(r"\w+", _body(message))) >= _FEWEST_WORDS


def tells_of_trouble(message: str) -> bool:
    return has_reason(message) and bool(re.search(_TROUBLE, _body(message)))


def _body(message: str) -> str:
    return re.sub(_GENERATED, "", message.strip().partition("\n")[2][:4000])


def is_bare_commit(record: Record) -> bool:
    """Format 1 stored each revert as an incident, so the kind alone does not tell."""
    from_git = record.kind == "commit" or (record.id.startswith("git-") and bool(record.commit))
    return from_git and not has_reason(record.text)
