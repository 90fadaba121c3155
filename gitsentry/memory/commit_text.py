"""Whether a commit's message says more than what was done."""

import re

from gitsentry.brain.record import Record

# What git and hosting sites write: a revert's source, trailers, and a squash's list of subjects.
_GENERATED = (
    r"(?mi)^\W*(?:this reverts commit .*|cherry picked from .*|[a-z]+(?:-[a-z]+)+: .*"
    r"|generated with .*|(?:fixes|closes|resolves|refs):? \S+)$|^\* .*$"
)
_FEWEST_WORDS = 3


def has_reason(message: str) -> bool:
    body = re.sub(_GENERATED, "", message.strip().partition("\n")[2][:4000])
    return len(re.findall(r"\w+", body)) >= _FEWEST_WORDS


def is_bare_commit(record: Record) -> bool:
    """Format 1 stored each revert as an incident, so the kind alone does not tell."""
    from_git = record.kind == "commit" or (record.id.startswith("git-") and bool(record.commit))
    return from_git and not has_reason(record.text)
