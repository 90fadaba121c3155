"""Values whose name stands apart from them: in a CSV header, a column list or a table cell."""

from collections.abc import Iterable, Iterator

from gitsentry.secrets import names
from gitsentry.secrets.pairs import classify
from gitsentry.secrets.source import Hit, Source, regex

_MOST_ROWS = 200
_LONGEST_ROW = 2000
_INSERT = r"(?i)insert +into [^(;\n]{1,100}\((?P<columns>[^()]{1,600})\)\s*values\s*\("
_SQL_CELL = r"\s*(?:N?'(?P<value>[^'\n]{0,400})'|[\w.-]{1,60}(?:\([^()]{0,200}\))?)\s*(?P<end>[,)])"
_UNPACKING = r"""(\w+) *, *(?P<name>\w+) *:?= *["'][^"'\n]{1,100}["'] *, *["'](?P<value>[^"'\n]+)"""


def delimited(source: Source, ends: Iterable[int]) -> Iterator[Hit]:
    """CSV files and Markdown tables."""
    done = 0
    for end in ends:
        if end <= done:
            continue
        start, done = source.line_start(end - 1), source.line_end(end - 1, _LONGEST_ROW)
        if source.text.startswith("|", start):
            separator = "|"
        elif start == 0 and source.path.lower().endswith((".csv", ".tsv")):
            separator = max(",;\t", key=source.text[:done].count)
        else:
            continue
        header = _cells(source, start, done, separator)
        if separator == "|" and len(header) == 4:  # | name | value |
            yield from _judge(source, header[1][1], *header[2])
        telling = [n for n, (_, name) in enumerate(header) if _is_name(name)]
        if separator == "|" and not regex(r"\n\|[ :]*--").match(source.text, done):
            continue
        for _ in range(_MOST_ROWS if telling else 0):
            stop = source.line_end(done + 1, _LONGEST_ROW)
            row = _cells(source, done + 1, stop, separator)
            if len(row) != len(header):
                break
            done = stop
            for n in telling:
                yield from _judge(source, header[n][1], *row[n])


def inserted(source: Source, ends: Iterable[int]) -> Iterator[Hit]:
    for end in ends:
        found = regex(_INSERT).match(source.text, end - len("insert into"))
        at = found.end() if found else 0
        for name in found["columns"].split(",") if found else ():
            if not (cell := regex(_SQL_CELL).match(source.text, at)):
                break
            at = cell.end()
            # A password column mostly holds digests.
            if cell["value"] and not regex(r"[0-9a-fA-F]{32,}").fullmatch(cell["value"]):
                yield from _judge(source, name.strip(), cell.start("value"), cell["value"])


def unpacked(source: Source, ends: Iterable[int]) -> Iterator[Hit]:
    """`user, password = "…", "…"`."""
    for end in ends:
        if found := regex(rf"\b{_UNPACKING}").search(source.text, max(0, end - 100), end + 300):
            yield from _judge(source, found["name"], found.start("value"), found["value"])


def _cells(source: Source, start: int, end: int, separator: str) -> list[tuple[int, str]]:
    cells = []
    for cell in source.text[start:end].split(separator):
        value = cell.strip(" \r\"'`")
        cells.append((start + cell.find(value), value))
        start += len(cell) + 1
    return cells


def _is_name(text: str) -> bool:
    return len(text) < 40 and names.role(text) in ("password", "secret")


def _judge(source: Source, name: str, start: int, value: str) -> Iterator[Hit]:
    if _is_name(name) and (rule := classify(source, name, value, start, wordy=False)):
        yield Hit(start, start + len(value), rule, value)
