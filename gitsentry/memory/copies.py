"""Erasing a text from the places outside the ledger that may quote it."""

import os
from collections.abc import Callable, Sequence
from glob import escape, glob

from gitsentry.base.state import State
from gitsentry.brain.kinds import AUDIT_KINDS, KNOWLEDGE_KINDS, is_private
from gitsentry.brain.record import Record
from gitsentry.memory.quotes import Quotes
from gitsentry.project import Project
from gitsentry.recorder.maintenance import forget_quotes
from gitsentry.routing.briefing import drop_request
from gitsentry.savepoints.labels import erase_labels
from gitsentry.savepoints.points import SavePoint

# The documents that hold what a person or an agent said.
_WITH_WORDS = (
    *("state/approvals.json", "state/counters.json", "state/faults.json"),
    *("state/sessions/*/*.json", "trips/*.json", "worktrees/*/undo.json"),
)


def erase_copies(project: Project, records: Sequence[Record]) -> list[Record]:
    """Returns the routine records that quote these, for the caller to erase with them."""
    quotes = Quotes(record.text for record in records if record.kind in KNOWLEDGE_KINDS)
    labels = {(str(r.data.get("id")), r.text) for r in records if r.kind == "savepoint"}
    erase_quotes(project, quotes, lambda p: (p.id, p.message) in labels or quotes.within(p.message))
    if quotes:
        forget_quotes(project, quotes.struck)
    routine = project.catalog.find(kinds=sorted(AUDIT_KINDS)) if quotes else []
    return [r for r in routine if not r.teammate and is_private(r) and quotes.within(r.body())]


def erase_quotes(project: Project, quotes: Quotes, label: Callable[[SavePoint], bool]) -> None:
    """`label` picks the save points that lose theirs. The ledger's next fold prunes the store."""
    if erase_labels(project, label):
        project.ledger.owe_purge()
    drop_request(project)
    if quotes:
        for pattern in _WITH_WORDS:
            for path in glob(os.path.join(escape(project.home), pattern)):
                with State(path).edit() as document:
                    document.update(quotes.struck(document))
