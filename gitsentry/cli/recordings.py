"""What the commands of the flight recorder share."""

from collections.abc import Sequence

from gitsentry.base.errors import NotARepository
from gitsentry.base.text import printable
from gitsentry.cli.output import say
from gitsentry.cli.paths import open_covering
from gitsentry.project import Project


def open_recordings(user_wide: bool) -> Project:
    """Outside a repository, the global store, as for `Guard`."""
    try:
        return Project.user_wide() if user_wide else open_covering()
    except NotARepository:
        return Project.user_wide()


def table(header: Sequence[str], rows: Sequence[Sequence[str | int]]) -> None:
    """Numbers are set to the right, text to the left."""
    cells = [[f"{c:,}" if isinstance(c, int) else printable(c) for c in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(header, *cells, strict=True)]
    right = [isinstance(c, int) or name == "cost" for name, c in zip(header, rows[0], strict=True)]
    for row in (header, *cells):
        line = "  ".join(
            cell.rjust(width) if is_right else cell.ljust(width)
            for cell, width, is_right in zip(row, widths, right, strict=True)
        ).rstrip()
        say((line, "bold") if row is header else line)
