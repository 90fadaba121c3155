"""Deciding whether an agent is stuck."""

from collections.abc import Sequence
from typing import NamedTuple

LONGEST_CYCLE = 5
SIMILAR = 0.7


class Attempt(NamedTuple):
    """A tool call, reduced to what is compared. It holds checksums and no text."""

    target: int  # what it does, without the details that an agent varies when it retries
    words: Sequence[int] = ()  # its free text, which may differ a little
    failed: bool = False
    kind: str = "other"  # see events.ToolKind
    waits: bool = False
    error: int = 0
    tree: str = ""  # the state of the working tree once it had failed


def repeats(attempts: Sequence[Attempt]) -> int:
    """How many times running the last call has failed, with nothing done that could help.

    Other calls may come between, so each call of a short cycle is counted too.
    """
    if not attempts or not (last := attempts[-1]).failed or last.waits:
        return 0
    count, between, acted = 1, 0, False
    for earlier in reversed(attempts[:-1]):
        if earlier.waits or (earlier.tree != last.tree if earlier.failed else _wrote(earlier)):
            break
        if not _same(earlier, last):
            between += 1
            acted |= not earlier.failed and earlier.kind != "read"
            if between >= LONGEST_CYCLE:
                break
        elif not earlier.failed or (acted and earlier.error != last.error):
            break  # it worked, or something outside the tree (an install, say) moved it on
        else:
            count, between = count + 1, 0
    return count


def _wrote(attempt: Attempt) -> bool:
    """A file that git ignores, or one outside the repository, is a change too."""
    return attempt.kind == "write"


def _same(one: Attempt, other: Attempt) -> bool:
    ours, theirs = set(one.words), set(other.words)
    return one.target == other.target and len(ours & theirs) >= SIMILAR * len(ours | theirs)
