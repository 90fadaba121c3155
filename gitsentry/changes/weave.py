"""Separating one session's edits of a file from everyone else's, even on neighbouring lines.

The weave holds every line that the file has had, in order, with who added and who removed it.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from gitsentry.changes.lines import Text, hunks


class Unsure(Exception):
    """A line of the session is gone, and may have been changed or left on another branch."""


@dataclass(eq=False)
class _Cell:
    line: bytes
    added: bool = False  # by the session
    removed: bool = False
    heirs: list["_Cell"] = field(default_factory=list)  # what someone else put in its place
    replaces: "_Cell | None" = None  # the line of which this is a new version
    unsure: bool = False  # whether git had taken it away before its heirs were written


class Weave:
    def __init__(self, start: Text) -> None:
        self._text = start
        self._cells = [_Cell(line) for line in start.lines[1:-1]]
        self._alive = list(self._cells)
        self._states = {start.content: self._alive}

    def edit(
        self, text: Text, *, own: bool, by_agent: bool = False, switched: bool = False
    ) -> None:
        """The next version of the file: the session's `own`, another agent's, or anyone's.

        `switched` says that git may have replaced the file on the way to it.
        """
        known = set(self._cells)
        alive, edits = self._woven(text)
        for gone, come in edits:
            rewritten = bool(come) and known.isdisjoint(come)
            for number, cell in enumerate(gone):
                # A line that came back, and that someone else then rewrote, is theirs to remove.
                cell.removed = own or (cell.removed and not rewritten)
                cell.heirs, cell.unsure = [] if own else come, switched and not own
                if own and come:
                    for earlier in _ancestors(cell):
                        earlier.removed = True
                if len(gone) == len(come) and come[number] not in known:
                    come[number].replaces = cell
            # What a stash or an undo only puts back stays whose it was.
            for cell in come if own or by_agent else ():
                cell.added, cell.removed = own, False
        self._text, self._alive = text, alive
        self._states[text.content] = alive

    def claim(self, numbers: Sequence[int]) -> None:
        """These lines of the last version are the session's, whatever its edits showed."""
        for number in numbers:
            self._alive[number - 1].added = True

    def applied_to(self, base: Text) -> bytes:
        """`base` with the session's edits, and no others. Raises `Unsure`."""
        known = self._states.get(base.content)
        had, alive = set(self._woven(base)[0] if known is None else known), set(self._alive)

        def stays(cell: _Cell) -> bool:
            if cell in had:
                return cell in alive or not cell.removed
            if not cell.added or cell in alive or cell.removed:
                return cell.added and cell in alive
            # Someone's later change to the session's line is theirs to commit.
            heirs = _heirs(cell, had)
            if alive.isdisjoint(heirs):
                return False
            if cell.unsure or any(heir.unsure for heir in heirs - alive):
                raise Unsure
            return True

        lines = [cell.line for cell in self._cells if stays(cell)]
        ending = b"\r\n" if b"\r\n" in base.content else b"\n"
        ended = (line if line.endswith(b"\n") else line + ending for line in lines[:-1])
        return b"".join([*ended, *lines[-1:]])

    def _woven(self, text: Text) -> tuple[list[_Cell], list[tuple[list[_Cell], list[_Cell]]]]:
        """The cells of `text`, and those that each hunk takes and brings. It adds the new ones."""
        alive, edits = list(self._alive), []
        place = {cell: number for number, cell in enumerate(self._cells)}
        for old, new in reversed(hunks(self._text, text, exact=True)):
            gone = alive[old.start - 1 : old.stop - 1]
            start = place[alive[old.start - 2]] + 1 if old.start > 1 else 0
            stop = place[alive[old.stop - 1]] if old.stop <= len(self._alive) else len(place)
            self._cells[start:stop], come = _filled(
                self._cells[start:stop], text.lines[new.start : new.stop]
            )
            alive[old.start - 1 : old.stop - 1] = come
            edits.append((gone, come))
        return alive, edits


def _filled(gap: list[_Cell], lines: list[bytes]) -> tuple[list[_Cell], list[_Cell]]:
    """A gap with these lines in it, and their cells: the gap's own where a line comes back."""
    had, now = (Text(b"".join(map(_marked, side))) for side in ([c.line for c in gap], lines))
    cells, come = list(gap), list(gap)
    for old, new in reversed(hunks(had, now, exact=True)):
        fresh = [_Cell(line) for line in lines[new.start - 1 : new.stop - 1]]
        cells[old.stop - 1 : old.stop - 1] = fresh
        come[old.start - 1 : old.stop - 1] = fresh
    return cells, come


def _marked(line: bytes) -> bytes:
    """A last line without its end differs from the same line with one."""
    return line if line.endswith(b"\n") else line + b"\0\n"


def _ancestors(cell: _Cell) -> Iterator[_Cell]:
    while cell.replaces:
        cell = cell.replaces
        yield cell


def _heirs(cell: _Cell, base: set[_Cell]) -> set[_Cell]:
    """What follows a line of `base` descends from that line, and no longer from `cell`."""
    found: set[_Cell] = set()
    queue = [cell]
    for one in queue:
        queue += (fresh := set(one.heirs) - base - found)
        found |= fresh
    return found
