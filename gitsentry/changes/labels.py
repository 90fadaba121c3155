"""Saying in a few words what a change was."""

from gitsentry.base.text import one_line, some
from gitsentry.changes.model import Change
from gitsentry.changes.reasons import Reasons


def label(change: Change, reasons: Reasons) -> str:
    """The command is the recorder's, so it is redacted, and goes when that text is erased."""
    files = some(change.paths, 3)
    if change.cause == "person":
        return f"edits by hand: {files}"
    if change.cause == "restore":
        return f"{change.restored.replace('restored', 'restoring', 1) or 'a restore'}: {files}"
    if not change.step:
        return f"unexplained edits: {files}"
    if command := reasons.command(change.step):
        return one_line(command, 200)
    return f"{change.step.tool or 'several calls'}: {files}"
