"""A file's outline, a range of its lines, or its matches, within a small budget."""

import os
import re
from collections.abc import Iterable

from gitsentry.base import disk
from gitsentry.base.errors import SentryError
from gitsentry.code.outline import Mark, outline
from gitsentry.detect.custom import compiled
from gitsentry.project import Project

MAX_FILE = 32 << 20
_BUDGET = 10_000  # characters
_OUTLINE_SHARE = 0.12
_WIDTH = 300
_DEFAULT_LINES = 100


def view(project: Project, name: str, *, start: int = 0, end: int = 0, pattern: str = "") -> str:
    """With neither lines nor a pattern, the outline. Secrets are redacted."""
    if not os.path.isfile(full := os.path.join(project.repo.root, name)):
        raise SentryError(f"{name} is not a file")
    text = project.redact(disk.read_text(full, MAX_FILE), name)
    lines = text.removesuffix("\n").split("\n")
    if min(start, end) < 0 or start > len(lines) or 0 < end < start:
        raise SentryError(f"{name} has lines 1 to {len(lines)}")
    title, first = f"{name}, {len(lines):,} lines", max(start, 1)
    if pattern:
        rows = _matches(lines, pattern, first, end or len(lines))
        return _fitted(f"{title}, {len(rows):,} match", rows)
    if not (start or end) and len(lines) > _DEFAULT_LINES and (marks := outline(name, lines)):
        budget = min(_BUDGET, max(1500, int(len(text) * _OUTLINE_SHARE)))
        return _outlined(title, marks, budget)
    last = min(end or first + _DEFAULT_LINES - 1, len(lines))
    return _fitted(title, [f"{n} {_cut(lines[n - 1], 0)}" for n in range(first, last + 1)])


def _matches(lines: list[str], pattern: str, first: int, last: int) -> list[str]:
    try:
        search = compiled(pattern).search
    except ValueError as error:
        raise SentryError(f"the pattern cannot be used: {error}") from None
    found = ((n, search(line.encode())) for n, line in enumerate(lines[first - 1 : last], first))
    return [f"{n} {_cut(lines[n - 1], match.start())}" for n, match in found if match]


def _cut(line: str, around: int) -> str:
    start = max(0, min(around, len(line)) - _WIDTH // 2) if len(line) > _WIDTH else 0
    shown = line[start : start + _WIDTH] + ("…" if len(line) > start + _WIDTH else "")
    return f"…{shown}" if start else shown


def _outlined(title: str, marks: list[Mark], budget: int) -> str:
    """Signatures go first, then the inner levels, then entries at even steps."""
    short = [mark._replace(text=re.sub(r"(?<=\w)\(.*", "", mark.text)) for mark in marks]
    depths = sorted({mark.depth for mark in marks}, reverse=True)
    for chosen in (marks, *([m for m in short if m.depth <= depth] for depth in depths)):
        rows = [_row(mark) for mark in chosen]
        if (size := sum(map(len, rows)) + len(rows)) <= budget:
            break
    rows = rows[:: -(-size // budget)]
    share = "" if len(rows) == len(marks) else f" ({len(rows)} of {len(marks):,} entries)"
    return "\n".join([f"{title}, outline{share}:", *rows])


def _row(mark: Mark) -> str:
    span = f"{mark.line}-{mark.end}" if mark.end > mark.line else mark.line
    return f"{span} {' ' * mark.depth}{mark.text}"


def _fitted(title: str, rows: Iterable[str]) -> str:
    shown, room = [f"{title}:"], _BUDGET
    for row in rows:
        if (room := room - len(row) - 1) < 0:
            shown.append(f"… continues at line {row.partition(' ')[0]}")
            break
        shown.append(row)
    return "\n".join(shown)
